package dev.freshet.function.cast;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.function.primitive.SqlLiterals;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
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
            Term element = Term.of(array.element(), "p" + depth);
            return FieldConversions.orDefault(
                    Term.of(
                            type,
                            "list_transform(%s, lambda %s: %s)",
                            base instanceof Type.Mapping ? "map_entries(" + stored + ")" : stored,
                            element,
                            read(element, false, depth + 1)),
                    type);
        }
        if (layout instanceof Type.Tuple tuple) {
            return Term.of(
                    type,
                    SqlLiterals.struct(IntStream.range(0, tuple.fields().size())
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
                    "(CASE WHEN isinf(%s) THEN %s ELSE %s END)",
                    stored,
                    SqlLiterals.failure(
                            VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                            "A Parquet file has an infinite time, which no type can hold"),
                    (moment.precision() > 6 ? "make_timestamp_ns(epoch_ns(%s))" : "make_timestamp(epoch_us(%s))")
                            .formatted(stored));
        } else if (Types.isString(base)) {
            // DuckDB settles the test as it plans, by whether the file declares the column as text.
            value = Term.of(
                    type,
                    "(CASE WHEN typeof(%s) = 'BLOB' THEN %s ELSE %s END)",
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

    /** The same for any strings. The function turns each into the VARCHAR or the BLOB that is to be written. */
    public static Term write(Term value, UnaryOperator<Term> strings) {
        return write(value, strings, 0);
    }

    /** A condition: whether the value has a string that is not UTF-8, at any depth. */
    public static Term holdsNonText(Term value) {
        Term marked = Bytes.mapStrings(
                value, string -> Term.of(string.type(), "(CASE WHEN %s THEN %s END)", isNonText(string), string));
        return Term.condition("CASE WHEN %s THEN %s ELSE false END", Bytes.test(value), Bytes.test(marked));
    }

    /** SQL for a BOOLEAN. A string that is not stored as itself may still be text, if it has the mark. */
    public static String isNonText(Term string) {
        Term blob = Bytes.toBlob(string);
        return "(CASE WHEN %s THEN strlen(decode(%s, 'ignore')) <> octet_length(%s) ELSE false END)"
                .formatted(Bytes.test(string), blob, blob);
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
        if (SqlTypes.layout(base) instanceof Type.Array array) {
            Term element = Term.of(array.element(), "p" + depth);
            String list =
                    "list_transform(%s, lambda %s: %s)".formatted(value, element, write(element, strings, depth + 1));
            return base instanceof Type.Mapping ? map(Term.of(type, "%s", list)) : Term.of(type, "%s", list);
        }
        if (base instanceof Type.Tuple tuple) {
            // The names go in as strings, which is all that a template leaves alone.
            return Term.of(
                    type,
                    "%s",
                    IntStream.range(0, tuple.fields().size())
                            .mapToObj(i -> SqlLiterals.string(
                                            tuple.names().isEmpty()
                                                    ? Integer.toString(i + 1)
                                                    : tuple.names().get(i))
                                    + ": " + write(CompositeFunctions.field(value.as(base), i), strings, depth))
                            .collect(joining(", ", "{", "}")));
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
        return base == Types.BOOL ? Term.of(type, "(%s <> 0)", value) : value;
    }

    /** DuckDB's MAP for a list of pairs. */
    public static Term map(Term entries) {
        return entries.let(pairs -> Term.of(
                pairs.type(),
                "map_from_entries(CASE WHEN len(%s) = list_unique(list_transform(%s, lambda pair: struct_extract_at(pair, 1))) THEN %s ELSE %s END)",
                pairs,
                pairs,
                pairs,
                SqlLiterals.failure(BAD_ARGUMENTS, "A Map that has a key twice cannot be written to Parquet")));
    }
}
