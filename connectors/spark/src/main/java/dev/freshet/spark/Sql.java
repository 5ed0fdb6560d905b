package dev.freshet.spark;

import static java.util.stream.Collectors.joining;

import dev.freshet.external.spark.SparkPlan;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A piece of Spark SQL, which needs no parentheses around it.
 *
 * @param type is one that {@link SparkPlan#held} gives, or Bool for a truth value, Nothing for NULL, or an Interval for a number of its units
 * @param literal is the text of a bare string or number
 */
record Sql(String text, Type type, @Nullable String literal) {
    static final Type WIDE = SparkPlan.held(Types.INT128);
    static final Type TIMESTAMP = SparkPlan.held(Types.DATE_TIME);
    static final Sql NULL = of(Types.NOTHING, "NULL");

    /** Arguments are repeated, so nesting can multiply the length. */
    private static final int MAX_LENGTH = 1 << 20;

    Sql {
        if (text.length() > MAX_LENGTH) {
            throw UnsupportedOnSpark.of("functions nested so deeply");
        }
    }

    @SuppressWarnings("AnnotateFormatMethod")
    static Sql of(Type type, String pattern, Object... parts) {
        return new Sql(pattern.formatted(parts), type, null);
    }

    static Sql string(String value) {
        return new Sql("'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'", Types.STRING, value);
    }

    static String name(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    static String spell(Type type) {
        if (type instanceof Type.Decimal decimal) {
            return "DECIMAL(%d, %d)".formatted(decimal.precision(), decimal.scale());
        }
        return type.equals(TIMESTAMP)
                ? "TIMESTAMP_NTZ"
                : type == Types.STRING ? "STRING" : type == Types.BOOL ? "BOOLEAN" : SqlTypes.of(type);
    }

    boolean isWhole() {
        return type.equals(Types.INT64) || type.equals(WIDE);
    }

    boolean isExact() {
        return type.equals(Types.INT64) || type instanceof Type.Decimal;
    }

    int scale() {
        return type instanceof Type.Decimal decimal ? decimal.scale() : 0;
    }

    /** Casts the value as DuckDB would, and fails where Spark cannot be made to. */
    Sql as(Type target) {
        if (type.equals(target)) {
            return this;
        }
        Sql plain = of(target, "CAST(%s AS %s)", this, spell(target));
        if (type == Types.NOTHING || (literal != null && type == Types.STRING)) {
            return plain;
        }
        if (target.equals(Types.INT64) && (Types.isFloat(type) || scale() > 0)) {
            // Spark would cut the fraction off.
            return of(target, Types.isFloat(type) ? "CAST(rint(%s) AS BIGINT)" : "CAST(round(%s) AS BIGINT)", this);
        }
        boolean isAlike = ((isExact() || type == Types.BOOL) && target != Types.BOOL && Types.isNumber(target))
                || (Types.isFloat(type) && Types.isFloat(target))
                || (Types.isTemporal(type) && Types.isTemporal(target))
                || (target == Types.STRING && (isWhole() || type == Types.DATE32));
        if (!isAlike) {
            throw new UnsupportedOnSpark();
        }
        return plain;
    }

    /** The type in which DuckDB would bring the values together. */
    static Type common(List<Sql> values) {
        List<Sql> known =
                values.stream().filter(value -> value.type != Types.NOTHING).toList();
        if (known.stream().map(Sql::type).distinct().count() <= 1) {
            return known.isEmpty() ? Types.NOTHING : known.get(0).type;
        }
        if (known.stream().allMatch(Sql::isExact)) {
            return new Type.Decimal(
                    Type.Decimal.MAX_PRECISION,
                    known.stream().mapToInt(Sql::scale).max().orElseThrow());
        }
        if (known.stream().allMatch(value -> value.isExact() || Types.isFloat(value.type))) {
            return known.stream().anyMatch(value -> value.type.equals(Types.FLOAT64)) ? Types.FLOAT64 : Types.FLOAT32;
        }
        if (known.stream().allMatch(value -> Types.isTemporal(value.type))) {
            return TIMESTAMP;
        }
        throw new UnsupportedOnSpark();
    }

    static List<Sql> alike(List<Sql> values) {
        Type type = common(values);
        return values.stream().map(value -> value.as(type)).toList();
    }

    static String list(List<Sql> values) {
        return values.stream().map(Sql::text).collect(joining(", "));
    }

    @Override
    public String toString() {
        return text;
    }
}
