package dev.freshet.system.tables;

import dev.freshet.advice.Advice;
import dev.freshet.advice.Advisor;
import dev.freshet.advice.UnreadViews;
import dev.freshet.catalog.ManagedView;
import dev.freshet.catalog.ViewRights;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.system.Rows;
import dev.freshet.system.SystemCatalog;
import dev.freshet.system.Visibility;
import java.math.BigInteger;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** system.view_advice: the views that are worth making, best first, and then those that nobody reads. */
final class AdviceTable {
    private static final String STRUCTURE = """
            kind String, database String, view String, statement String, queries Array(String), runs UInt64, \
            saving_ms Float64, upkeep_ms Float64, benefit_ms Float64, size_rows UInt64, table_rows UInt64, \
            unread_since Nullable(DateTime), drop_statement String""";

    private AdviceTable() {}

    /** The rows are worked out for each reader, so there are none to hide afterwards. */
    static void addTo(SystemCatalog catalog, Advisor advisor, UnreadViews unread) {
        catalog.add(
                "view_advice",
                Visibility.OPEN,
                Plans.fields(Rows.table(STRUCTURE, Stream.empty())),
                read -> Rows.table(
                        STRUCTURE,
                        Stream.concat(
                                advisor.advise(read.snapshot(), read.reader(), Instant.MIN).stream()
                                        .map(AdviceTable::row),
                                unread.ofUsers(read.schema()).stream()
                                        .filter(each -> read.reader()
                                                .has(
                                                        Privilege.SHOW_TABLES,
                                                        each.view().name().place()))
                                        .map(each -> row(each, read)))));
    }

    private static List<@Nullable Object> row(Advice advice) {
        return Rows.row(
                "Create",
                advice.name().database(),
                advice.name().table(),
                advice.statement(),
                advice.queries(),
                BigInteger.valueOf(advice.runs()),
                rounded(advice.savingMillis()),
                rounded(advice.upkeepMillis()),
                rounded(advice.benefitMillis()),
                BigInteger.valueOf(advice.rows()),
                BigInteger.valueOf(advice.tableRows()),
                null,
                "");
    }

    /** Its statement only stops the refreshes. The view stays right, so a reader who comes once a year loses nothing but time. */
    private static List<@Nullable Object> row(UnreadViews.Unread unread, SystemCatalog.Request read) {
        ManagedView view = unread.view();
        boolean showsSize = !new ViewRights(read.schema()).shields(read.reader(), view);
        long rows = read.state().storedRows(view.id());
        return Rows.row(
                "Unread",
                view.name().database(),
                view.name().table(),
                "SYSTEM STOP VIEW " + view.name(),
                List.of(),
                BigInteger.ZERO,
                0.0,
                0.0,
                0.0,
                BigInteger.valueOf(showsSize ? rows : 0),
                BigInteger.ZERO,
                unread.since().truncatedTo(ChronoUnit.SECONDS),
                "DROP VIEW " + view.name());
    }

    private static double rounded(double millis) {
        return Math.rint(10 * millis) / 10;
    }
}
