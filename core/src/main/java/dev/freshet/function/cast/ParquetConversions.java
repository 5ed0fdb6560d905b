package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Converts between our way of holding a type and the DuckDB type that stands for it in a Parquet file. */
public final class ParquetConversions {
    private ParquetConversions() {}

    /** The argument has the ClickHouse type that the file's column is read as, but the SQL type of DuckDB's reader. */
    public static Term read(Term stored) {
        return read(stored, false, 0);
    }

    /** Parquet can leave out a list or a whole struct, and we cannot, so their parts take defaults. */
    private static Term read(Term stored, boolean inStruct, int depth) {
        Type type = stored.type();
        Type base = type.base();
        Type layout = SqlTypes.layout(type);
        if (layout instanceof Type.Array array) {
            Term list = base instanceof Type.Mapping ? Term.of(type, "map_entries(%s)", stored) : stored;
            return Composites.map(list, array.element(), "p" + depth, element -> read(element, false, depth + 1))
                    .orDefault(type);
        }
        if (layout instanceof Type.Tuple tuple) {
            return Term.of(
                    type,
                    Primitive.tuple(IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> read(
                                    Term.of(tuple.fields().get(i), "struct_extract_at(%s, %s)", stored, i + 1),
                                    true,
                                    depth))
                            .toList()));
        }
        Term value = stored;
        if (base instanceof Type.Moment moment) {
            // A cast would go by the machine's time zone.
            value = Term.of(
                    type,
                    "CASE WHEN isinf(%s) THEN %s ELSE %s END",
                    stored,
                    Primitive.failure(
                            VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                            "A Parquet file has an infinite time, which no type can hold"),
                    Primitive.of(
                            moment.precision() > 6 ? "make_timestamp_ns(epoch_ns(%s))" : "make_timestamp(epoch_us(%s))",
                            stored));
        } else if (Types.isString(base)) {
            // DuckDB settles the test as it plans, by whether the file declares the column as text.
            value = Term.of(
                    type,
                    "CASE WHEN typeof(%s) = 'BLOB' THEN %s ELSE %s END",
                    stored,
                    Bytes.fromBlob(Term.of(type, "%s::BLOB", stored)),
                    Bytes.fromText(Term.of(type, "%s::VARCHAR", stored)));
        } else if (base == Types.BOOL || base == Types.NOTHING) {
            value = Term.cast(type, "%s", stored);
        }
        return inStruct ? FieldConversions.orDefault(value, type) : value;
    }

    /** The result keeps the ClickHouse type, but is fit only to be written. Its strings must be stored as themselves. */
    public static Term write(Term value) {
        return write(value, UnaryOperator.identity());
    }

    /** Converts a value with strings of any bytes for writing. The function turns each string into a VARCHAR or a BLOB. */
    public static Term write(Term value, UnaryOperator<Term> strings) {
        return write(value, strings, 0);
    }

    /** A condition: whether the value has a string that is not UTF-8, at any depth. */
    public static Term holdsNonText(Term value) {
        Term marked = Bytes.mapStrings(
                value, string -> Term.of(string.type(), "CASE WHEN %s THEN %s END", isNonText(string), string));
        return Term.condition("CASE WHEN %s THEN %s ELSE false END", Bytes.test(value), Bytes.test(marked));
    }

    /** Whether a string is not UTF-8. One that is not stored as itself may still be text, if it has the mark. */
    public static Primitive isNonText(Term string) {
        Term blob = Bytes.toBlob(string);
        return Primitive.of(
                "CASE WHEN %1 THEN strlen(decode(%2, 'ignore')) <> octet_length(%2) ELSE false END",
                Bytes.test(string), blob);
    }

    private static Term write(Term value, UnaryOperator<Term> strings, int depth) {
        Type type = value.type();
        Type base = type.base();
        if (base instanceof Type.AggregateState
                || base instanceof Type.Interval
                || (base instanceof Type.Int integer && integer.bits() > 64)
                || (base instanceof Type.Tuple tuple && tuple.fields().isEmpty())) {
            throw new QueryException(NOT_IMPLEMENTED, "The type " + base + " cannot be written to Parquet");
        }
        if (base == Types.IPV6 || base instanceof Type.Json || Types.isDynamic(base)) {
            return strings.apply(TextConversions.print(value)).as(type);
        }
        if (SqlTypes.layout(base) instanceof Type.Array array) {
            Term list = Composites.map(
                            value, array.element(), "p" + depth, element -> write(element, strings, depth + 1))
                    .as(type);
            return base instanceof Type.Mapping ? map(list) : list;
        }
        if (base instanceof Type.Tuple tuple) {
            List<String> names = tuple.names().isEmpty()
                    ? IntStream.rangeClosed(1, tuple.fields().size())
                            .mapToObj(Integer::toString)
                            .toList()
                    : tuple.names();
            List<Primitive> fields = value.fields().stream()
                    .map(field -> write(field, strings, depth).value())
                    .toList();
            return Term.of(type, new Primitive.Struct(names, fields));
        }
        if (base instanceof Type.Moment moment && moment.precision() <= 6) {
            return Term.of(type, "make_timestamptz(epoch_us(%s))", value);
        }
        if (base instanceof Type.Enumeration) {
            return strings.apply(TextConversions.print(value)).as(type);
        }
        if (Types.isString(base)) {
            return strings.apply(value);
        }
        return base == Types.BOOL ? Term.of(type, "%s <> 0", value) : value;
    }

    /** DuckDB's MAP for a list of pairs. */
    public static Term map(Term entries) {
        return entries.let(pairs -> Term.of(
                pairs.type(),
                "map_from_entries(CASE WHEN len(%1) = list_unique(list_transform(%1, lambda pair: struct_extract_at(pair, 1))) THEN %1 ELSE %2 END)",
                pairs,
                Primitive.failure(BAD_ARGUMENTS, "A Map that has a key twice cannot be written to Parquet")));
    }
}
