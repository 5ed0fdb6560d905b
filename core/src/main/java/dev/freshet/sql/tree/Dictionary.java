package dev.freshet.sql.tree;

import dev.freshet.collect.Lists;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What CREATE DICTIONARY says.
 *
 * @param keys names the columns of PRIMARY KEY
 * @param range is empty, or names the columns of a range's first and last value
 * @param lifetime matters only for a source on another host. Any other dictionary is always current
 */
public record Dictionary(
        List<Attribute> columns,
        List<String> keys,
        Source source,
        Layout layout,
        List<String> range,
        @Nullable Lifetime lifetime) {
    /** The bounds of the seconds between two loads. */
    public record Lifetime(long min, long max) {}

    /** A column. The fallback is its DEFAULT, and the expression computes it from the source's columns. */
    public record Attribute(
            String name,
            Type type,
            @Nullable Expr fallback,
            @Nullable Expr expression,
            boolean isParent) {}

    /** A table, perhaps with a condition, or a query, or another host. The user is the one whose rights it is read with. */
    public record Source(
            @Nullable Name table,
            @Nullable Expr where,
            @Nullable Query query,
            @Nullable String user,
            @Nullable WebSource web) {
        public static Source of(WebSource web) {
            return new Source(null, null, null, null, web);
        }
    }

    /** The name is in capitals, and the options' names are in lower case. */
    public record Layout(String name, Map<String, String> options) {}

    public boolean isByPrefix() {
        return layout.name.equals("IP_TRIE");
    }

    public Optional<Attribute> find(String name) {
        return columns.stream().filter(column -> column.name.equals(name)).findFirst();
    }

    /** The columns that a lookup can ask for. */
    public List<Attribute> attributes() {
        return columns.stream()
                .filter(column -> !keys.contains(column.name) && !range.contains(column.name))
                .toList();
    }

    /** The keys, the range and then the attributes, which is the order in which a source gives them. */
    public List<Attribute> inOrder() {
        return Lists.concat(
                Lists.concat(keys, range).stream()
                        .map(name -> find(name).orElseThrow())
                        .toList(),
                attributes());
    }

    /** The names and the types of the columns, in that order. */
    public List<Field> fields() {
        return inOrder().stream()
                .map(column -> new Field(column.name, typeOf(column)))
                .toList();
    }

    /** A single unsigned key is a UInt64 whatever was declared, unless the layout is for complex keys. */
    public Type typeOf(Attribute column) {
        boolean isSimpleKey = keys.equals(List.of(column.name))
                && !layout.name.startsWith("COMPLEX")
                && column.type instanceof Type.Int integer
                && !integer.signed()
                && integer.bits() <= Long.SIZE;
        return isSimpleKey ? Types.UINT64 : column.type;
    }
}
