package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.context.Server;
import dev.freshet.context.Setting;
import dev.freshet.context.Settings;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Term;
import dev.freshet.function.time.CalendarFunctions;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueConverter;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Objects;
import java.util.function.Function;

/** Functions of the statement, the clock or chance, and not of the data. */
final class ContextFunctions {
    private ContextFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("now", 0, 1)
                .anyCase("current_timestamp", "localtimestamp")
                .changes(Stability.STATEMENT)
                .is(call -> Term.constant(
                        new Type.DateTime(
                                call.size() == 0 ? call.environment().zone() : Types.zone(call.constantString(0))),
                        wholeSeconds(call.environment().now())));
        table.scalar("now64", 0, 2).anyCase().changes(Stability.STATEMENT).is(call -> {
            Type type = new Type.DateTime64(
                    call.size() == 0 ? 3 : (int) call.constantLong(0), CalendarFunctions.zone(call, 1));
            return Term.constant(
                    type, ValueConverter.convert(call.environment().now(), new Type.DateTime64(9, null), type));
        });
        ofStatement(
                        table,
                        "UTCTimestamp",
                        new Type.DateTime(Types.zone("UTC")),
                        call -> wholeSeconds(call.environment().now()))
                .anyCase("UTC_timestamp");
        ofStatement(table, "today", Types.DATE, ContextFunctions::today).anyCase("current_date", "curdate");
        ofStatement(table, "yesterday", Types.DATE, call -> today(call).minusDays(1));
        ofStatement(
                table,
                "refreshId",
                Types.UINT64,
                call -> BigInteger.valueOf(refresh(call).id()));
        ofStatement(
                table,
                "refreshTime",
                Types.DATE_TIME,
                call -> wholeSeconds(refresh(call).time()));
        ofStatement(
                table,
                "previousRowCount",
                Types.UINT64,
                call -> BigInteger.valueOf(refresh(call).previousRows()));

        ofServer(table, "version", Types.STRING, call -> Server.VERSION).anyCase();
        ofServer(table, "revision", Types.UINT32, call -> Server.REVISION).anyCase();
        ofServer(table, "hostName", Types.STRING, call -> Server.hostName()).alias("hostname", "displayName");
        ofServer(table, "tcpPort", Types.UINT16, call -> Server.tcpPort());
        ofServer(table, "uptime", Types.UINT32, call -> Server.uptime().toSeconds());
        ofServer(table, "currentUser", Types.STRING, call -> call.environment().user())
                .anyCase("user", "current_user", "session_user");
        constant(
                        table,
                        "timezone",
                        Types.STRING,
                        call -> Objects.toString(call.environment().zone(), Server.TIME_ZONE))
                .alias("timeZone");
        constant(table, "serverTimezone", Types.STRING, call -> Server.TIME_ZONE)
                .alias("serverTimeZone");
        constant(
                        table,
                        "currentDatabase",
                        Types.STRING,
                        call -> call.environment().database())
                .anyCase("database", "schema", "current_database");
        table.scalar("getSetting", 1)
                .changes(Stability.VOLATILE)
                .is(call -> setting(call.constantString(0), call.environment().settings()));

        table.scalar("getSizeOfEnumType", 1).is(call -> {
            long size = ((Type.Enumeration) call.get(0, Type.Enumeration.class::isInstance, "an Enum")
                            .type())
                    .members()
                    .size();
            return Term.constant(new Type.Int(((Type.Enumeration) call.type(0)).bits(), false), size);
        });

        random(table, "rand", Types.UINT32, "floor(random() * 4294967296)::UINTEGER")
                .anyCase()
                .alias("rand32");
        random(table, "rand64", Types.UINT64, "hash(uuid())");
        random(table, "randCanonical", Types.FLOAT64, "random()");
        random(table, "generateUUIDv4", Types.UUID, "uuid()");
        random(table, "generateUUIDv7", Types.UUID, "uuidv7()");

        table.scalar("ignore", 0, Invocation.MANY).seesNulls().is(call -> Term.of(Types.UINT8, "0::UTINYINT"));
        table.scalar("identity", 1).seesNulls().is(call -> call.get(0));
        table.scalar("defaultValueOfArgumentType", 1)
                .seesNulls()
                .revision(1)
                .is(call -> ConversionFunctions.fallback(call.type(0)));
        table.scalar("defaultValueOfTypeName", 1)
                .revision(1)
                .is(call -> ConversionFunctions.fallback(Parser.type(call.constantString(0))));
        table.scalar("toTypeName", 1)
                .seesNulls()
                .is(call -> Term.constant(Types.STRING, Types.prettyName(call.type(0))));
        table.scalar("materialize", 1)
                .seesNulls()
                .is(call -> Term.of(call.type(0), call.get(0).value()));
    }

    private static ScalarFunction constant(
            Functions.Registry table, String name, Type type, Function<Invocation, Object> value) {
        return table.scalar(name, 0).is(call -> Term.constant(type, value.apply(call)));
    }

    private static ScalarFunction ofStatement(
            Functions.Registry table, String name, Type type, Function<Invocation, Object> value) {
        return constant(table, name, type, value).changes(Stability.STATEMENT);
    }

    private static ScalarFunction ofServer(
            Functions.Registry table, String name, Type type, Function<Invocation, Object> value) {
        return constant(table, name, type, value).changes(Stability.VOLATILE);
    }

    /** The optional argument is ignored. In ClickHouse it only keeps two calls from being taken for one. */
    private static ScalarFunction random(Functions.Registry table, String name, Type type, String pattern) {
        return table.scalar(name, 0, 1).seesNulls().changes(Stability.VOLATILE).is(call -> Term.of(type, pattern));
    }

    private static Instant wholeSeconds(Instant time) {
        return Instant.ofEpochSecond(time.getEpochSecond());
    }

    private static Environment.Refresh refresh(Invocation call) {
        Environment.Refresh refresh = call.environment().refresh();
        if (refresh == null) {
            throw new QueryException(
                    BAD_ARGUMENTS, call.name() + "() has a value only in a materialized view with REFRESH");
        }
        return refresh;
    }

    private static LocalDate today(Invocation call) {
        return LocalDate.ofInstant(
                call.environment().now(),
                Objects.requireNonNullElse(call.environment().zone(), ZoneOffset.UTC));
    }

    private static Term setting(String name, Settings settings) {
        Object value = settings.value(name);
        if (settings.isIgnored(name) && value.toString().matches("[01]")) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "Setting " + name + " has no effect here, so getSetting cannot tell whether its value is a Bool");
        }
        if (value.toString().matches("true|false")) {
            return Term.constant(Types.BOOL, Boolean.valueOf(value.toString()));
        }
        String text = Setting.shown(value);
        return text.matches("\\d{1,18}")
                ? Term.constant(Types.UINT64, new BigInteger(text))
                : Term.constant(Types.STRING, text);
    }
}
