package dev.freshet.format.read.binary;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node of a Parquet file's schema, as DuckDB lists it. Absent properties are empty. */
record ParquetNode(
        String name,
        String repetition,
        String converted,
        String logical,
        String engineType,
        String length,
        List<ParquetNode> children) {
    /** The columns of DuckDB's listing that {@link #read} takes, in order. */
    static final List<String> PROPERTIES =
            List.of("name", "repetition_type", "converted_type", "logical_type", "duckdb_type", "type_length");

    private static final Pattern DECIMAL = Pattern.compile("DECIMAL\\((\\d+),(\\d+)\\)");
    private static final Map<String, Type> SIMPLE = Stream.<Type>of(
                    Types.INT8,
                    Types.INT16,
                    Types.INT32,
                    Types.INT64,
                    Types.UINT8,
                    Types.UINT16,
                    Types.UINT32,
                    Types.UINT64,
                    Types.FLOAT32,
                    Types.FLOAT64,
                    Types.STRING,
                    Types.DATE32,
                    Types.UUID)
            .collect(Collectors.toMap(SqlTypes::of, type -> type));

    /** Takes one node with its descendants from rows of the properties and the number of children. */
    static ParquetNode read(Iterator<List<@Nullable Object>> rows) {
        List<String> row =
                rows.next().stream().map(value -> Objects.toString(value, "")).toList();
        List<ParquetNode> children = new ArrayList<>();
        String count = row.get(PROPERTIES.size());
        for (int i = count.isEmpty() ? 0 : Integer.parseInt(count); i > 0; i--) {
            children.add(read(rows));
        }
        return new ParquetNode(row.get(0), row.get(1), row.get(2), row.get(3), row.get(4), row.get(5), children);
    }

    Type type() {
        return isRepeated() ? new Type.Array(ownType()) : ownType().orNullIf(!repetition.equals("REQUIRED"));
    }

    private boolean isRepeated() {
        return repetition.equals("REPEATED");
    }

    private Type ownType() {
        if (children.isEmpty()) {
            return leafType();
        }
        ParquetNode first = children.get(0);
        if (converted.startsWith("MAP") && first.children.size() == 2) {
            return new Type.Mapping(
                    first.children.get(0).type().base(), first.children.get(1).type());
        }
        if (converted.equals("LIST") && first.isRepeated()) {
            // Older writers repeat the element itself, without a group around it.
            boolean wrapped =
                    first.children.size() == 1 && !first.name.equals("array") && !first.name.equals(name + "_tuple");
            return wrapped ? new Type.Array(first.children.get(0).type()) : first.type();
        }
        if (logical.startsWith("Variant")) {
            throw unsupported("VARIANT");
        }
        return new Type.Tuple(
                children.stream().map(ParquetNode::type).toList(),
                children.stream().map(ParquetNode::name).toList());
    }

    private Type leafType() {
        String type = engineType.replace("[]", "");
        Matcher decimal = DECIMAL.matcher(type);
        if (decimal.matches()) {
            return new Type.Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
        }
        if (converted.equals("DECIMAL")) {
            // DuckDB would read it as a double.
            throw unsupported("DECIMAL of more than 38 digits");
        }
        if (type.startsWith("TIMESTAMP")) {
            boolean millis = converted.equals("TIMESTAMP_MILLIS") || logical.contains("MilliSeconds");
            return new Type.DateTime64(type.endsWith("_NS") ? 9 : millis ? 3 : 6, Types.zone("UTC"));
        }
        return switch (type) {
            case "BOOLEAN" -> Types.BOOL;
            case "JSON" -> Types.STRING;
            case "BLOB" -> length.isEmpty() ? Types.STRING : new Type.FixedString(Integer.parseInt(length));
            case "NULL", "\"NULL\"" -> Types.NOTHING;
            default -> Optional.ofNullable(SIMPLE.get(type)).orElseThrow(() -> unsupported(type));
        };
    }

    private QueryException unsupported(String type) {
        return new QueryException(
                NOT_IMPLEMENTED,
                "The Parquet type %s of %s is not supported. Leave the column out of the structure that is given to file()"
                        .formatted(type, Quoting.backQuoted(name)));
    }
}
