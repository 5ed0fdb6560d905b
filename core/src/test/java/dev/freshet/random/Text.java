package dev.freshet.random;

import java.util.List;

/** Fixed SQL, in which each question mark stands for a child. */
record Text(String template, List<Syntax> children) implements Syntax {
    static Text of(String template, Syntax... children) {
        return new Text(template, List.of(children));
    }

    @Override
    public String sql() {
        String[] pieces = template.split("\\?", -1);
        StringBuilder sql = new StringBuilder(pieces[0]);
        for (int i = 0; i < children.size(); i++) {
            sql.append(children.get(i).sql()).append(pieces[i + 1]);
        }
        return sql.toString();
    }

    @Override
    public Syntax withChildren(List<Syntax> replacements) {
        return new Text(template, replacements);
    }
}
