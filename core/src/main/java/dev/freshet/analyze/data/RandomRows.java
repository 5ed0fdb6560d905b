package dev.freshet.analyze.data;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static java.util.stream.Collectors.joining;

import dev.freshet.error.QueryException;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigInteger;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * The query behind {@code generateRandom()}. Each value is a hash of its row's number and its place in the row, so one seed
 * always gives the same rows, however they are computed. Only types and numbers enter the query's text.
 */
public final class RandomRows {
    private static final int MAX_LENGTH = 1 << 16;

    private static final String PRINTABLE =
            IntStream.rangeClosed(' ', '~').mapToObj(Character::toString).collect(joining());

    private final SplittableRandom salts;
    private final long maxStringLength;
    private final long maxArrayLength;
    private int lambdas;

    public RandomRows(long seed, long maxStringLength, long maxArrayLength) {
        if (maxStringLength > MAX_LENGTH || maxArrayLength > MAX_LENGTH) {
            throw new QueryException(
                    ARGUMENT_OUT_OF_BOUND, "The lengths in generateRandom() may be at most " + MAX_LENGTH);
        }
        this.salts = new SplittableRandom(seed);
        this.maxStringLength = maxStringLength;
        this.maxArrayLength = maxArrayLength;
    }

    public Query query(List<Field> columns) {
        return Parser.query(IntStream.range(0, columns.size())
                .mapToObj(i -> value(columns.get(i).type(), "row_key") + " AS random" + i)
                .collect(joining(", ", "SELECT ", " FROM (SELECT intHash64(number) AS row_key FROM numbers())")));
    }

    private String value(Type type, String key) {
        String value = uncast(type.base(), key);
        return "CAST(%s, %s)"
                .formatted(
                        type.isNullable()
                                ? "if(%s %% 16 = 0, NULL, CAST(%s, %s))"
                                        .formatted(
                                                draw(key),
                                                value,
                                                Quoting.string(type.base().toString()))
                                : value,
                        Quoting.string(type.toString()));
    }

    /** A new UInt64 for each call and each value of the key. */
    private String draw(String key) {
        return "intHash64(bitXor(%s, toUInt64(%d)))".formatted(key, salts.nextLong() >>> 1);
    }

    private String below(long limit, String key) {
        return "toInt64(%s %% %d)".formatted(draw(key), limit);
    }

    private String uncast(Type type, String key) {
        if (type instanceof Type.Array array) {
            return list(below(maxArrayLength + 1, key), key, inner -> value(array.element(), inner));
        }
        if (type instanceof Type.Mapping map) {
            return uncast(map.entries(), key);
        }
        if (type instanceof Type.Tuple tuple) {
            return tuple.fields().stream().map(field -> value(field, key)).collect(joining(", ", "tuple(", ")"));
        }
        if (Types.isString(type)) {
            String length = type instanceof Type.FixedString fixed
                    ? String.valueOf(fixed.length())
                    : below(maxStringLength + 1, key);
            return "arrayStringConcat("
                    + list(
                            length,
                            key,
                            inner -> "substring(%s, 1 + %s, 1)"
                                    .formatted(Quoting.string(PRINTABLE), below(PRINTABLE.length(), inner)))
                    + ")";
        }
        if (type instanceof Type.Enumeration members) {
            return members.members().keySet() + "[1 + "
                    + below(members.members().size(), key) + "]";
        }
        return Types.isNumber(type) ? number(type, key) : other(type, key);
    }

    private String list(String length, String key, UnaryOperator<String> element) {
        String place = "place" + lambdas++;
        return "arrayMap(%s -> %s, range(%s))"
                .formatted(
                        place,
                        element.apply(
                                "bitXor(%s, intHash64(%s + %d))".formatted(key, place, lambdas * (long) MAX_LENGTH)),
                        length);
    }

    private String number(Type type, String key) {
        if (type instanceof Type.Decimal decimal) {
            return "concat(if(%s = 0, '-', ''), toString(%s)%s)"
                    .formatted(
                            below(2, key),
                            digits(decimal.precision() - decimal.scale(), key),
                            decimal.scale() == 0 ? "" : ", '.', toString(" + digits(decimal.scale(), key) + ")");
        }
        if (Types.isFloat(type)) {
            return "toInt64(%s) / exp2(%s)".formatted(draw(key), below(80, key));
        }
        return type == Types.BOOL
                ? below(2, key)
                : Types.asInt(type).signed() ? "toInt64(" + draw(key) + ")" : draw(key);
    }

    private String digits(int count, String key) {
        return below(BigInteger.TEN.pow(Math.min(count, 18)).longValue(), key);
    }

    private String other(Type type, String key) {
        if (Types.isDate(type)) {
            return "addDays(toDate32('1970-01-01'), " + below(1 << 16, key) + ")";
        }
        if (type instanceof Type.DateTime64) {
            return "fromUnixTimestamp64Nano(" + below(1_000_000_000L << 32, key) + ")";
        }
        if (type instanceof Type.DateTime || type == Types.IPV4) {
            return "toUInt32(" + draw(key) + ")";
        }
        if (type == Types.IPV6) {
            return IntStream.range(0, 8).mapToObj(group -> hex(4, key)).collect(joining(", ':', ", "concat(", ")"));
        }
        if (type == Types.UUID) {
            return IntStream.of(8, 4, 4, 4, 12)
                    .mapToObj(digits -> hex(digits, key))
                    .collect(joining(", '-', ", "concat(", ")"));
        }
        throw new QueryException(NOT_IMPLEMENTED, "generateRandom() does not support the type " + type);
    }

    private String hex(int digits, String key) {
        return "right(hex(bitOr(%s, toUInt64(%d))), %d)".formatted(draw(key), 1L << 62, digits);
    }
}
