package dev.freshet.function.primitive;

import java.util.List;

/** Fills the {@code $1} and {@code ?1} places in a {@link Term}'s SQL. Quoted text is left alone. */
public final class Templates {
    /** Gives the SQL for an argument, counted from 0: its truth or its value. */
    public interface Filler {
        String fill(int index, boolean truth);
    }

    private Templates() {}

    public static String expand(String template, Filler filler) {
        StringBuilder out = new StringBuilder(template.length() * 2);
        boolean quoted = false;
        int at = 0;
        while (at < template.length()) {
            char character = template.charAt(at++);
            quoted ^= character == '\'';
            if (quoted || (character != '$' && character != '?')) {
                out.append(character);
                continue;
            }
            int start = at;
            while (at < template.length() && Character.isDigit(template.charAt(at))) {
                at++;
            }
            out.append(filler.fill(Integer.parseInt(template, start, at, 10) - 1, character == '?'));
        }
        return out.toString();
    }

    public static String expand(String template, List<Term> terms) {
        return expand(
                template,
                (index, truth) ->
                        truth ? terms.get(index).test() : terms.get(index).sql());
    }

    /** How often each of the arguments occurs. */
    public static int[] uses(String template, int arguments) {
        int[] uses = new int[arguments];
        expand(template, (index, truth) -> {
            uses[index]++;
            return "";
        });
        return uses;
    }
}
