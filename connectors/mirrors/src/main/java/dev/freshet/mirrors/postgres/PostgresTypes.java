package dev.freshet.mirrors.postgres;

import dev.freshet.mirrors.Cell;
import dev.freshet.mirrors.Link;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Gives each of PostgreSQL's types the one here that has just its values. Any that has none is a String of its text. */
final class PostgresTypes {
    static final Mapped TEXT = Mapped.of(Types.STRING);

    /** Half the digits of a numeric without a precision go to each side of the point, as in ClickHouse. */
    private static final Type ANY_NUMERIC = new Type.Decimal(Type.Decimal.MAX_PRECISION, 19);

    /** A type's modifier starts counting here. */
    private static final int MODIFIER_BASE = 4;

    private static final Map<String, Type> PLAIN = Map.of(
            "int2", Types.INT16,
            "int4", Types.INT32,
            "int8", Types.INT64,
            "oid", Types.UINT32,
            "float4", Types.FLOAT32,
            "float8", Types.FLOAT64,
            "date", Types.DATE32,
            "uuid", Types.UUID,
            "timestamptz", new Type.DateTime64(6, null),
            // A time on the wall's clock must read the same in every session's zone.
            "timestamp", new Type.DateTime64(6, Types.zone("UTC")));

    record Mapped(Type type, Cell cell) {
        static Mapped of(Type type) {
            return new Mapped(type, Cell.of(type));
        }
    }

    private final Link link;
    private final Map<Long, List<String>> known = new HashMap<>();

    PostgresTypes(Link link) {
        this.link = link;
    }

    private List<String> describe(long oid) {
        return known.computeIfAbsent(oid, key -> link.rows("""
                        SELECT CASE WHEN typnamespace = 'pg_catalog'::regnamespace THEN typname END, typtype, typbasetype, typtypmod, typndims,
                               (SELECT e.oid FROM pg_type e WHERE e.typarray = t.oid AND e.typdelim = ',')
                        FROM pg_type t WHERE oid = ?::oid""", oid).get(0));
    }

    /** The dimensions are those that an array was declared with, which PostgreSQL does not enforce. */
    Mapped of(long oid, int modifier, int dimensions) {
        List<String> type = describe(oid);
        String name = type.get(0);
        if (type.get(1).equals("d")) {
            return of(Long.parseLong(type.get(2)), Integer.parseInt(type.get(3)), Integer.parseInt(type.get(4)));
        } else if (type.get(1).equals("e")) {
            return Mapped.of(new Type.LowCardinality(Types.STRING));
        } else if (!type.get(5).isEmpty()) {
            return array(of(Long.parseLong(type.get(5)), modifier, 0), Math.max(1, dimensions));
        }
        return switch (name) {
            case "bool" -> new Mapped(Types.BOOL, (text, start, end) -> text[start] == 't');
            case "bytea" ->
                new Mapped(
                        Types.STRING,
                        (text, start, end) ->
                                ByteStrings.of(HexFormat.of().parseHex(Cell.ascii(text, start + 2, end))));
            case "numeric" -> Mapped.of(numeric(modifier - MODIFIER_BASE));
            default -> Mapped.of(PLAIN.getOrDefault(name, Types.STRING));
        };
    }

    /** The scale has 11 bits and a sign. It may be negative, or larger than the precision. */
    private static Type numeric(int modifier) {
        if (modifier < 0) {
            return ANY_NUMERIC;
        }
        int scale = ((modifier & 0x7FF) ^ 0x400) - 0x400;
        int precision = Math.max(scale, (modifier >> 16) - Math.min(0, scale));
        return precision > Type.Decimal.MAX_PRECISION ? Types.STRING : new Type.Decimal(precision, Math.max(0, scale));
    }

    private static Mapped array(Mapped element, int dimensions) {
        if (element.type instanceof Type.Array) {
            return TEXT;
        }
        Type type = element.type.base().orNull();
        for (int i = 0; i < dimensions; i++) {
            type = new Type.Array(type);
        }
        return new Mapped(type, (text, start, end) -> new ArrayText(text, start, element.cell).list(dimensions));
    }
}
