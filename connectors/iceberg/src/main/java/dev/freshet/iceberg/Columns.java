package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.EngineText;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.sql.tree.Expr;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.BooleanType;
import org.apache.iceberg.types.Types.DateType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampNanoType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.types.Types.UUIDType;
import org.jspecify.annotations.Nullable;

/** Iceberg's types and ours. */
final class Columns {
    private static final ZoneId UTC = Types.zone("UTC");

    private Columns() {}

    static List<ColumnDefinition> of(Schema schema) {
        return schema.columns().stream()
                .map(field -> new ColumnDefinition(
                        id(field),
                        new ColumnDeclaration(
                                field.name(),
                                type(field),
                                field.writeDefault() == null
                                        ? ColumnDeclaration.Kind.PLAIN
                                        : ColumnDeclaration.Kind.DEFAULT,
                                writeDefault(field),
                                field.doc(),
                                null,
                                Position.NONE)))
                .toList();
    }

    /** What the specification has a writer put in a column that it was not given. */
    private static @Nullable Expr writeDefault(NestedField field) {
        Object value = Scalars.own(field, field.writeDefault());
        return value == null ? null : Parser.expression(Quoting.string(EngineText.scalar(value)));
    }

    /** DuckDB, which writes the files, cannot keep such names apart. */
    static void requireWritable(List<NestedField> fields) {
        Set<String> seen = new HashSet<>();
        for (NestedField field : fields) {
            if (!seen.add(field.name().toLowerCase(Locale.ROOT))) {
                throw Failures.unsupported("Writing %s, whose name differs from another only in case,"
                        .formatted(Quoting.backQuoted(field.name())));
            }
            requireWritable(parts(field));
        }
    }

    /** A nested field can be dropped and added again without a trace in our type, so the ids of all its parts count. */
    private static long id(NestedField field) {
        String json = SchemaParser.toJson(new Schema(
                NestedField.from(field).withName("field").withDoc(null).build()));
        return number(hasWidenedParts(field) ? json + " widened" : json);
    }

    /** Such a column once read NULL as defaults, so views that stored those must see another id. */
    private static boolean hasWidenedParts(NestedField field) {
        return !parts(field).equals(declaredParts(field))
                || parts(field).stream().anyMatch(Columns::hasWidenedParts);
    }

    /** The first 60 bits of the text's MD5, which Spark can work out too. */
    static long number(String text) {
        return ByteBuffer.wrap(DigestUtils.md5(text)).getLong() >>> 4;
    }

    static Type type(NestedField field) {
        org.apache.iceberg.types.Type type = field.type();
        Type own = switch (type.typeId()) {
            case BOOLEAN -> Types.BOOL;
            case INTEGER -> Types.INT32;
            case LONG, TIME -> Types.INT64;
            case FLOAT -> Types.FLOAT32;
            case DOUBLE -> Types.FLOAT64;
            case DATE -> Types.DATE32;
            case TIMESTAMP -> new Type.DateTime64(6, ((TimestampType) type).shouldAdjustToUTC() ? UTC : null);
            case TIMESTAMP_NANO -> new Type.DateTime64(9, ((TimestampNanoType) type).shouldAdjustToUTC() ? UTC : null);
            case STRING, BINARY -> Types.STRING;
            case UUID -> Types.UUID;
            case FIXED -> new Type.FixedString(((FixedType) type).length());
            case DECIMAL -> new Type.Decimal(((DecimalType) type).precision(), ((DecimalType) type).scale());
            case STRUCT ->
                new Type.Tuple(
                        parts(field).stream().map(Columns::type).toList(),
                        parts(field).stream().map(NestedField::name).toList());
            case LIST -> new Type.Array(type(parts(field).get(0)));
            case MAP ->
                new Type.Mapping(type(parts(field).get(0)), type(parts(field).get(1)));
            default ->
                throw Failures.unsupported(
                        "The Iceberg type %s, of %s,".formatted(type, Quoting.backQuoted(field.name())));
        };
        return own.orNullIf(field.isOptional());
    }

    /**
     * A struct's fields, a list's element, or a map's key and value. A tuple cannot be NULL, so the fields of a struct that
     * can be are all optional.
     */
    static List<NestedField> parts(NestedField field) {
        return field.type().isStructType() && field.isOptional()
                ? declaredParts(field).stream().map(NestedField::asOptional).toList()
                : declaredParts(field);
    }

    static List<NestedField> declaredParts(NestedField field) {
        return field.type().isNestedType() ? field.type().asNestedType().fields() : List.of();
    }

    /** For a new table. */
    static Schema schema(List<Field> columns) {
        AtomicInteger ids = new AtomicInteger();
        List<NestedField> fields = fields(columns, ids);
        requireWritable(fields);
        return TypeUtil.assignIncreasingFreshIds(new Schema(fields));
    }

    private static List<NestedField> fields(List<Field> columns, AtomicInteger ids) {
        return columns.stream()
                .map(column -> NestedField.builder()
                        .withId(ids.incrementAndGet())
                        .withName(column.name())
                        .isOptional(column.type().isNullable())
                        .ofType(stored(column.type(), ids))
                        .build())
                .toList();
    }

    private static org.apache.iceberg.types.Type stored(Type declared, AtomicInteger ids) {
        Type type = declared.base();
        if (type instanceof Type.Int integer && integer.bits() <= 64) {
            return Types.INT32.holds(integer.max()) ? IntegerType.get() : LongType.get();
        }
        if (type instanceof Type.Floating floating) {
            return floating.bits() == 32 ? FloatType.get() : DoubleType.get();
        }
        if (type instanceof Type.Decimal decimal) {
            return DecimalType.of(decimal.precision(), decimal.scale());
        }
        if (type instanceof Type.Moment moment && moment.precision() <= 6) {
            return moment.zone() == null ? TimestampType.withoutZone() : TimestampType.withZone();
        }
        if (type instanceof Type.Array array) {
            org.apache.iceberg.types.Type element = stored(array.element(), ids);
            return array.element().isNullable()
                    ? ListType.ofOptional(ids.incrementAndGet(), element)
                    : ListType.ofRequired(ids.incrementAndGet(), element);
        }
        if (type instanceof Type.Mapping map) {
            org.apache.iceberg.types.Type key = stored(map.key(), ids);
            org.apache.iceberg.types.Type value = stored(map.value(), ids);
            return map.value().isNullable()
                    ? MapType.ofOptional(ids.incrementAndGet(), ids.incrementAndGet(), key, value)
                    : MapType.ofRequired(ids.incrementAndGet(), ids.incrementAndGet(), key, value);
        }
        if (type instanceof Type.Tuple tuple && !tuple.names().isEmpty()) {
            return StructType.of(fields(tuple.namedFields(), ids));
        }
        if (Types.isString(type) || type instanceof Type.Enumeration) {
            return StringType.get();
        }
        if (Types.isDate(type)) {
            return DateType.get();
        }
        if (type == Types.BOOL || type == Types.UUID) {
            return type == Types.BOOL ? BooleanType.get() : UUIDType.get();
        }
        throw new QueryException(
                BAD_ARGUMENTS,
                "Iceberg has no type for " + declared + (type instanceof Type.Tuple ? ". Name its fields" : ""));
    }
}
