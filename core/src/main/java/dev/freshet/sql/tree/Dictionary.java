package dev.freshet.sql.tree;

import dev.freshet.collect.Lists;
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
 * @param lifetime is the clause as written. A dictionary here is always current, so it is only shown
 */
public record Dictionary(
        List<Attribute> columns,
        List<String> keys,
        Source source,
        Layout layout,
        List<String> range,
        @Nullable String lifetime) {
    /** A column. The fallback is its DEFAULT, and the expression computes it from the source's columns. */
    public record Attribute(
            String name,
            Type type,
            @Nullable Expr fallback,
            @Nullable Expr expression,
            boolean isParent) {}

    /** Either a table, perhaps with a condition, or a query. The user is the one whose rights it is read with. */
    public record Source(
            @Nullable Name table,
            @Nullable Expr where,
            @Nullable Query query,
            @Nullable String user) {}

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
