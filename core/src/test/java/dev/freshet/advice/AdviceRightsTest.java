package dev.freshet.advice;

import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.FrozenClock;
import dev.freshet.testing.TestDatabase;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user sees only advice that is drawn from what they may see. */
class AdviceRightsTest {
    private static final String QUERY = "SELECT shop, count() FROM sales WHERE note != 'private' GROUP BY shop";

    private TestDatabase db;
    private Session ann;

    @BeforeEach
    void open(@TempDir Path folder) {
        db = new TestDatabase(folder, Map.of(), new FrozenClock(Sales.NOW));
        Sales.load(db);
        db.execute("CREATE USER ann");
        ann = db.login("ann", "");
    }

    @AfterEach
    void close() {
        db.close();
    }

    @Test
    void othersQueriesNeedTheRightToTheLogAndToTheirTables() {
        db.execute(QUERY, "GRANT SELECT ON sales TO ann");
        assertThat(Sales.statements(ann)).isEmpty();

        db.execute("GRANT SELECT ON system.query_log TO ann");
        assertThat(Sales.statements(ann)).singleElement().asString().contains("'private'");

        db.execute("REVOKE SELECT ON sales FROM ann");
        assertThat(Sales.statements(ann)).isEmpty();
    }

    @Test
    void whatTheLogDoesNotShowStaysWithItsUser() {
        db.execute(
                "GRANT SELECT ON *.* TO ann",
                "SELECT /* " + "long ".repeat(1000) + "*/ count() FROM sales WHERE note != 'beyond the cut'",
                "SELECT count() FROM sales WHERE note != 'https://user:secret@example.org/'",
                "SET param_note = 'a parameter'",
                "SELECT count() FROM sales WHERE note != {note:String}");
        assertThat(Sales.statements(ann)).isEmpty();
        assertThat(Sales.statements(db.newSession())).isNotEmpty();
    }

    @Test
    void ownQueriesCountUntilAPolicyHidesRows() {
        db.execute("GRANT SELECT ON sales TO ann");
        ann.execute(QUERY);
        assertThat(Sales.statements(ann)).hasSize(1);

        db.execute("CREATE ROW POLICY one ON sales USING shop = 1 TO ann");
        assertThat(Sales.statements(ann)).isEmpty();
    }

    @Test
    void aTableFilterIsNotHandedOnToWhoeverTakesTheAdvice() {
        String query = QUERY + " SETTINGS additional_table_filters = {'sales': 'buyer < 5', 'shops': 'unchecked'}";
        db.execute("GRANT SELECT ON sales TO ann");
        ann.execute(query);

        assertThat(Sales.takeAdvice(db.newSession())).singleElement().asString().doesNotContain("unchecked");
        assertThat(Sales.isAnsweredFromAView(db.newSession(), query)).isTrue();
    }

    @Test
    void aQueryUnderAPolicyAsksForNoView() {
        db.execute(
                "GRANT SELECT ON sales TO ann",
                "CREATE ROW POLICY one ON sales USING shop = 1 TO ann",
                "CREATE ROW POLICY rest ON sales USING 1 TO default");
        ann.execute(QUERY);
        assertThat(Sales.statements(db.newSession())).isEmpty();
    }

    @Test
    void someColumnsOrADefinersViewGiveNoAdvice() {
        db.execute(
                "CREATE VIEW shown SQL SECURITY DEFINER AS SELECT shop FROM sales WHERE kind = 'paid'",
                "GRANT SELECT ON shown TO ann",
                "GRANT SELECT(shop) ON sales TO ann");
        ann.execute("SELECT shop, count() FROM shown GROUP BY shop");
        ann.execute("SELECT shop, count() FROM sales GROUP BY shop");
        assertThat(Sales.statements(ann)).isEmpty();
        assertThat(Sales.statements(db.newSession())).hasSize(1);
    }
}
