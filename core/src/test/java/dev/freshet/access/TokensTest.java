package dev.freshet.access;

import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;
import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.Session;
import dev.freshet.testing.AccessTestBase;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tokens: their limits, their lifetime and their end. */
class TokensTest extends AccessTestBase {
    private static final String HASH_OF_PW = "30c952fab122c3f9759f02a6d95c3758b246b4fee239957b2d4fee46e26170c4";

    @BeforeEach
    void setPassword() {
        db.execute(
                "ALTER USER ann IDENTIFIED WITH sha256_hash BY '%s'".formatted(HASH_OF_PW),
                "GRANT ALL ON *.* TO ann WITH GRANT OPTION");
        ann = db.login("ann", "pw");
    }

    private String token(String clauses) {
        return (String) ann.execute("CREATE TOKEN " + clauses).get(0, 0);
    }

    @Test
    void aSelectOnlyTokenReadsItsTableAndNothingElse() {
        String token = token("GRANTS (SELECT ON orders)");
        Session script = db.login("ann", token);

        assertThat(token).matches("[0-9A-Za-z]{32}");
        assertThat(rows(script, "SELECT count() FROM orders")).containsExactly("3");
        denied(script, "INSERT INTO orders VALUES (9, 'z')");
        denied(script, "SELECT * FROM orders WHERE id < (SELECT max(pay) FROM salaries)");
        denied(script, "CREATE TOKEN");

        db.execute("REVOKE SELECT ON orders FROM ann");
        denied(script, "SELECT * FROM orders");
    }

    @Test
    void aLimitedTokenAdministersNothingWhateverItsList() {
        Session script = db.login("ann", token("GRANTS (ALL ON *.*)"));

        Stream.of(
                        "CREATE TOKEN",
                        "ALTER USER ann ADD IDENTIFIED BY 'x'",
                        "GRANT SELECT ON orders TO ann",
                        "CREATE ROLE r",
                        "CREATE VIEW v SQL SECURITY NONE AS SELECT 1")
                .forEach(statement -> denied(script, statement));
    }

    @Test
    void itExpiresAlsoInAnOpenSession() {
        String token = token("");
        Session script = db.login("ann", token);
        clock.advance(Duration.ofSeconds(1799));
        script.execute("SELECT 1");

        clock.advance(Duration.ofSeconds(1));

        assertThat(fails(AUTHENTICATION_FAILED, () -> script.execute("SELECT 1")))
                .contains("expired");
        fails(AUTHENTICATION_FAILED, () -> db.login("ann", token));
        assertThat(rows(ann, "SHOW TOKENS").get(0)).endsWith("ann\t2026-03-10 10:20:00\t2026-03-10 10:50:00\t1\t");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            VALID FOR INTERVAL 1 MONTH + INTERVAL 2 HOUR      | 2026-04-10 12:20:00
            VALID UNTIL '2027-01-01'                          | 2027-01-01 00:00:00
            VALID UNTIL '2020-01-01 12:00:00 MSK'             | 2020-01-01 09:00:00
            VALID UNTIL 'infinity'                            | 1970-01-01 00:00:00
            SETTINGS create_token_default_ttl_seconds = 0     | 1970-01-01 00:00:00
            """)
    void itsDeadlineIsGivenWithIt(String clause, String deadline) {
        assertThat(rows(ann, "CREATE TOKEN " + clause).get(0)).endsWith("\t" + deadline);
    }

    @Test
    void itCanBeDroppedByIdOrByText() {
        String first = token("");
        String second = token("");
        String third = token("");
        Session script = db.login("ann", first);

        ann.execute("DROP TOKEN " + ann.execute("SHOW TOKENS").get(0, 0));
        fails(AUTHENTICATION_FAILED, () -> script.execute("SELECT 1"));
        db.execute("DROP TOKEN '" + second + "'");
        assertThat(db.rows("SELECT * FROM system.query_log").toString()).doesNotContain(first, second);
        db.restart();

        fails(AUTHENTICATION_FAILED, () -> db.login("ann", second));
        db.login("ann", third).execute("SELECT 1");
    }

    @Test
    void resetKeepsOnlyTheNewestMethod() {
        String old = token("");
        String newest = token("");

        db.execute("ALTER USER ann RESET AUTHENTICATION METHODS TO NEW");

        db.login("ann", newest).execute("SELECT 1");
        fails(AUTHENTICATION_FAILED, () -> db.login("ann", old));
        fails(AUTHENTICATION_FAILED, () -> ann.execute("SELECT 1"));
    }

    @Test
    void noneIsStoredIfItCannotBeShown() {
        fails(UNKNOWN_FORMAT, () -> token("FORMAT Nonsense"));
        fails(BAD_ARGUMENTS, () -> token("VALID FOR INTERVAL 5 MILLISECOND"));
        assertThat(fails(BAD_ARGUMENTS, () -> db.execute("CREATE TOKEN"))).contains("needs no password");

        assertThat(db.rows("SELECT * FROM system.tokens")).isEmpty();
    }

    @Test
    void aDefaultLifeIsNeitherRoundedToForEverNorBeyondTheCalendar() {
        String brief = token("SETTINGS create_token_default_ttl_seconds = 0.0001");
        fails(BAD_ARGUMENTS, () -> token("SETTINGS create_token_default_ttl_seconds = 999999999999"));
        clock.advance(Duration.ofSeconds(1));

        fails(AUTHENTICATION_FAILED, () -> db.login("ann", brief));
        assertThat(db.rows("SELECT * FROM system.tokens")).hasSize(1);
    }

    @Test
    void aViewKeepsTheLimitOfTheTokenThatMadeIt() {
        db.execute("CREATE VIEW source SQL SECURITY INVOKER AS SELECT toString(id) AS name FROM orders");
        Session script = db.login("ann", token("GRANTS (SELECT ON source, SELECT ON orders, CREATE VIEW ON *.*)"));
        script.execute(
                "CREATE MATERIALIZED VIEW copy REFRESH EVERY 1 YEAR ENGINE = Memory EMPTY AS SELECT name FROM source");
        clock.advance(Duration.ofHours(1));
        db.restart();
        db.execute("REFRESH MATERIALIZED VIEW copy");

        db.execute("CREATE OR REPLACE VIEW source SQL SECURITY INVOKER AS SELECT name FROM salaries");

        assertThat(db.failure("REFRESH MATERIALIZED VIEW copy").reason()).contains("SELECT ON default.salaries");
        assertThat(db.rows("SELECT * FROM copy ORDER BY name")).containsExactly("0", "1", "2");
    }
}
