package dev.freshet.sql.lexer;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_TYPE;

import dev.freshet.error.QueryException;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names of the types that take no arguments, and the other names that SQL dialects give to types. */
public final class TypeNames {
    /** A type's name, and ClickHouse's own if it is an alias. */
    public record Family(String name, boolean anyCase, String aliasTo) {}

    private static final Map<String, Type> PLAIN = plainTypes();

    /** Maps each alias to ClickHouse's own name. The keys are in upper case, since aliases match in any case. */
    private static final Map<String, String> ALIASES = aliases("""
            Int8: TINYINT INT1 BYTE
            Int16: SMALLINT
            Int32: INT INTEGER MEDIUMINT
            Int64: BIGINT SIGNED
            UInt16: YEAR
            UInt64: UNSIGNED BIT
            Float32: FLOAT REAL SINGLE
            Float64: DOUBLE
            Decimal: DECIMAL DEC NUMERIC FIXED
            Decimal32: DECIMAL32
            Decimal64: DECIMAL64
            Decimal128: DECIMAL128
            Decimal256: DECIMAL256
            Bool: BOOL BOOLEAN
            String: CHAR CHARACTER NCHAR VARCHAR VARCHAR2 NVARCHAR TEXT TINYTEXT MEDIUMTEXT LONGTEXT CLOB
            String: BLOB TINYBLOB MEDIUMBLOB LONGBLOB VARBINARY BYTEA
            FixedString: BINARY
            Date: DATE
            Date32: DATE32
            DateTime: DATETIME DATETIME32 TIMESTAMP
            DateTime64: DATETIME64
            Enum: ENUM
            IPv4: INET4
            IPv6: INET6
            JSON: JSON
            Time: TIME
            Time64: TIME64""");

    private static final Set<String> UNSUPPORTED = Keywords.words("""
            Int256 UInt256 Decimal256 BFloat16 Object Variant Dynamic Time Time64 QBit Nested
            Point Ring LineString MultiLineString Polygon MultiPolygon Geometry""");

    /** The names that take arguments. */
    private static final Set<String> CONSTRUCTORS = Keywords.words("""
            Nullable LowCardinality Array Map Tuple Nested Decimal Decimal32 Decimal64 Decimal128 FixedString DateTime DateTime64
            Enum Enum8 Enum16 AggregateFunction SimpleAggregateFunction JSON""");

    private TypeNames() {}

    /** Every name that is supported, in order. */
    public static List<Family> families() {
        Set<String> own = new TreeSet<>(PLAIN.keySet());
        own.addAll(CONSTRUCTORS);
        return Stream.concat(
                        own.stream()
                                .map(name ->
                                        new Family(name, name.equals(ALIASES.get(name.toUpperCase(Locale.ROOT))), "")),
                        ALIASES.entrySet().stream()
                                .filter(alias -> own.contains(alias.getValue())
                                        && !alias.getKey().equalsIgnoreCase(alias.getValue()))
                                .map(alias -> new Family(alias.getKey(), true, alias.getValue())))
                .sorted(Comparator.comparing(Family::name))
                .toList();
    }

    /** ClickHouse's own name for the word, or the word itself. */
    public static String canonical(String word) {
        return ALIASES.getOrDefault(word.toUpperCase(Locale.ROOT), word);
    }

    public static Type plain(String name) {
        Type type = PLAIN.get(name);
        if (type != null) {
            return type;
        }
        if (UNSUPPORTED.contains(name)) {
            throw new QueryException(NOT_IMPLEMENTED, "The type " + name + " is not supported");
        }
        String hint = PLAIN.keySet().stream()
                .filter(name::equalsIgnoreCase)
                .findFirst()
                .map(known -> ". Maybe you meant " + known)
                .orElse("");
        throw new QueryException(UNKNOWN_TYPE, "Unknown data type family: " + name + hint);
    }

    private static Map<String, Type> plainTypes() {
        List<Type> types = new ArrayList<>(List.of(Type.Simple.values()));
        types.remove(Type.Simple.DYNAMIC);
        types.add(Types.FLOAT32);
        types.add(Types.FLOAT64);
        for (int bits = 8; bits <= 128; bits *= 2) {
            types.add(new Type.Int(bits, true));
            types.add(new Type.Int(bits, false));
        }
        for (TimeUnitName unit : TimeUnitName.values()) {
            types.add(new Type.Interval(unit));
        }
        return types.stream().collect(Collectors.toUnmodifiableMap(Type::toString, type -> type));
    }

    private static Map<String, String> aliases(String table) {
        Map<String, String> aliases = new HashMap<>();
        for (String line : table.lines().toList()) {
            int colon = line.indexOf(':');
            Keywords.words(line.substring(colon + 2)).forEach(alias -> aliases.put(alias, line.substring(0, colon)));
        }
        return Map.copyOf(aliases);
    }
}
