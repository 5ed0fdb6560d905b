package dev.freshet.function.scalar;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.context.Server;
import dev.freshet.error.QueryException;
import dev.freshet.function.Environment;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import dev.freshet.type.ValueConverter;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;

/** Functions of the statement, the clock or chance, and not of the data. */
public final class ContextFunctions {
    private ContextFunctions() {}

    static void declare(Functions.Registry table) {
        table.scalar("now")
                .anyCase("current_timestamp")
                .takes(0, 1)
                .changes(Stability.STATEMENT)
                .is(call -> Term.constant(
                        new Type.DateTime(call.size() == 0 ? null : Types.zone(call.constantString(0))),
                        Instant.ofEpochSecond(call.environment().now().getEpochSecond())));
        table.scalar("now64").anyCase().takes(0, 2).changes(Stability.STATEMENT).is(call -> {
            Type type = new Type.DateTime64(
                    call.size() == 0 ? 3 : (int) call.constantLong(0), CalendarFunctions.zone(call, 1));
            return Term.constant(
                    type, ValueConverter.convert(call.environment().now(), new Type.DateTime64(9, null), type));
        });
        table.scalar("timezone")
                .alias("timeZone", "serverTimezone")
                .takes(0)
                .is(call -> Term.constant(Types.STRING, Server.TIME_ZONE));
        table.scalar("version")
                .anyCase()
                .takes(0)
                .changes(Stability.VOLATILE)
                .is(call -> Term.constant(Types.STRING, Server.VERSION));
        table.scalar("revision")
                .anyCase()
                .takes(0)
                .changes(Stability.VOLATILE)
                .is(call -> Term.constant(Types.UINT32, Server.REVISION));
        table.scalar("hostName")
                .alias("hostname", "displayName")
                .takes(0)
                .changes(Stability.VOLATILE)
                .is(call -> Term.constant(Types.STRING, Server.hostName()));
        table.scalar("uptime")
                .takes(0)
                .changes(Stability.VOLATILE)
                .is(call -> Term.constant(Types.UINT32, Server.uptime().toSeconds()));
        table.scalar("ignore").seesNulls().is(call -> Term.of(Types.UINT8, "0::UTINYINT"));
        table.scalar("randCanonical")
                .takes(0, 1)
                .seesNulls()
                .changes(Stability.VOLATILE)
                .is(call -> Term.of(Types.FLOAT64, "random()"));
        table.scalar("rand64")
                .takes(0, 1)
                .seesNulls()
                .changes(Stability.VOLATILE)
                .is(call -> Term.of(Types.UINT64, "hash(uuid())"));
        table.scalar("generateUUIDv4")
                .takes(0, 1)
                .seesNulls()
                .changes(Stability.VOLATILE)
                .is(call -> Term.of(Types.UUID, "uuid()"));
        table.scalar("today")
                .anyCase("current_date")
                .takes(0)
                .changes(Stability.STATEMENT)
                .is(call -> Term.constant(Types.DATE, today(call)));
        table.scalar("yesterday")
                .takes(0)
                .changes(Stability.STATEMENT)
                .is(call -> Term.constant(Types.DATE, today(call).minusDays(1)));
        table.scalar("refreshId")
                .takes(0)
                .changes(Stability.STATEMENT)
                .is(call -> Term.constant(
                        Types.UINT64, BigInteger.valueOf(refresh(call).id())));
        table.scalar("refreshTime")
                .takes(0)
                .changes(Stability.STATEMENT)
                .is(call -> Term.constant(
                        Types.DATE_TIME,
                        Instant.ofEpochSecond(refresh(call).time().getEpochSecond())));
        table.scalar("previousRowCount")
                .takes(0)
                .changes(Stability.STATEMENT)
                .is(call -> Term.constant(
                        Types.UINT64, BigInteger.valueOf(refresh(call).previousRows())));
        table.scalar("currentUser")
                .anyCase("user", "current_user")
                .takes(0)
                .changes(Stability.VOLATILE)
                .is(call -> Term.constant(Types.STRING, call.environment().user()));
        table.scalar("currentDatabase")
                .anyCase("database")
                .takes(0)
                .is(call -> Term.constant(Types.STRING, call.environment().database()));
        table.scalar("toTypeName")
                .takes(1)
                .seesNulls()
                .is(call -> Term.constant(Types.STRING, Types.prettyName(call.type(0))));
        table.scalar("materialize")
                .takes(1)
                .seesNulls()
                .is(call -> Term.of(call.type(0), call.get(0).value()));
        table.scalar("rand")
                .anyCase()
                .alias("rand32")
                .takes(0, 1)
                .seesNulls()
                .changes(Stability.VOLATILE)
                .is(call -> Term.cast(Types.UINT32, "floor(random() * 4294967296)"));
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
        return LocalDate.ofInstant(call.environment().now(), ZoneOffset.UTC);
    }
}
