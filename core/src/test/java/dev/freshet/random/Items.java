package dev.freshet.random;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;

/** A list that can lose any item, such as conjuncts or inserted rows. With its last item it loses its prefix. */
record Items(String prefix, String separator, List<Syntax> children) implements Syntax {
    static Items conjuncts(String prefix, List<Syntax> conditions) {
        return new Items(prefix, " AND ", List.copyOf(conditions));
    }

    /** A clause that can be left out. */
    static Items optional(Syntax clause) {
        return new Items(" ", "", List.of(clause));
    }

    @Override
    public String sql() {
        return children.isEmpty() ? "" : children.stream().map(Syntax::sql).collect(joining(separator, prefix, ""));
    }

    @Override
    public Syntax withChildren(List<Syntax> replacements) {
        return new Items(prefix, separator, replacements);
    }

    @Override
    public List<Syntax> simpler() {
        List<Syntax> simpler = new ArrayList<>();
        int size = children.size();
        if (size > 3) {
            simpler.add(withChildren(children.subList(0, size / 2)));
            simpler.add(withChildren(children.subList(size / 2, size)));
        }
        for (int i = 0; i < size; i++) {
            simpler.add(withChildren(Syntax.without(children, i)));
        }
        return simpler;
    }
}
