package dev.freshet.view;

import dev.freshet.catalog.Definition;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.commit.InternalTable;
import dev.freshet.storage.commit.Write;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.time.Instant;
import java.util.List;

/** The stored table behind system.warnings. A warning commits with the statement that caused it, and goes with its view or queue. */
public final class Warnings {
    private static final List<Field> FIELDS = List.of(
            new Field("message", Types.STRING),
            new Field("database", Types.STRING),
            new Field("view", Types.STRING),
            new Field("event_time", Types.DATE_TIME),
            new Field("view_id", Types.INT64));

    private Warnings() {}

    public static Plan.Scan scan() {
        return new InternalTable("warnings", FIELDS).scan();
    }

    public static Plan visible() {
        Plan.Scan scan = scan();
        return Plans.select(scan, scan.columns().subList(0, FIELDS.size() - 1));
    }

    /** A warning that is there already is not repeated. */
    public static void add(Write write, Definition view, String message) {
        Plan.Scan scan = scan();
        Plan row = Plans.constants(
                FIELDS,
                List.of(List.of(
                        message,
                        view.name().database(),
                        view.name().table(),
                        Instant.ofEpochSecond(write.now() / 1000),
                        view.id())));
        write.transaction()
                .insert(
                        scan,
                        Plans.matching(
                                Plan.Join.Kind.ANTI,
                                row,
                                row.columns().subList(0, 1),
                                scan,
                                scan.columns().subList(0, 1)));
    }

    public static void clear(Write write, Definition view) {
        Plan.Scan scan = scan();
        write.transaction()
                .delete(
                        scan,
                        Expressions.call(
                                "equals", scan.columns().get(FIELDS.size() - 1), Expressions.literal(view.id())));
    }
}
