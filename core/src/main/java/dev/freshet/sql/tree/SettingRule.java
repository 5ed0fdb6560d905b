package dev.freshet.sql.tree;

import dev.freshet.type.Quoting;
import org.jspecify.annotations.Nullable;

/**
 * One item of a settings profile: a setting's value and its bounds, or the name of a profile to inherit. The components' names are the
 * stored format.
 */
public record SettingRule(
        String name,
        boolean inherits,
        @Nullable String value,
        @Nullable String min,
        @Nullable String max,
        boolean fixed) {
    /** Whether it only gives a value. */
    public boolean onlySets() {
        return value != null && min == null && max == null && !fixed;
    }

    @Override
    public String toString() {
        return inherits
                ? "PROFILE " + Quoting.string(name)
                : Quoting.identifier(name)
                        + clause(" = ", value)
                        + clause(" MIN ", min)
                        + clause(" MAX ", max)
                        + (fixed ? " CONST" : "");
    }

    private static String clause(String lead, @Nullable String text) {
        return text == null ? "" : lead + (text.matches("\\d+") ? text : Quoting.string(text));
    }
}
