package dev.freshet.server.http;

import static dev.freshet.server.http.TestServer.encode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.server.serving.ServerOptions;
import java.net.http.HttpResponse;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class LoginsTest {
    private static final String PASSWORD = "pä:ss";

    @AutoClose
    private static final TestServer SERVER = new TestServer();

    @BeforeAll
    static void createUsers() {
        SERVER.sql("""
                CREATE TABLE orders ORDER BY n AS SELECT 7 AS n;
                CREATE TABLE salaries ORDER BY n AS SELECT 7 AS n;
                CREATE USER ann IDENTIFIED BY 'pä:ss';
                GRANT SELECT, INSERT ON default.* TO ann;
                GRANT CREATE TOKEN ON *.* TO ann;
                ALTER USER default IDENTIFIED BY 'owner'""");
    }

    @Test
    void thereAreThreeWaysToLogIn() throws Exception {
        String who = "SELECT currentUser()";

        assertThat(asAnn(PASSWORD, who)).isEqualTo("ann\n");
        assertThat(SERVER.post("user=ann&password=" + encode(PASSWORD), who).body())
                .isEqualTo("ann\n");
        assertThat(SERVER.post("", who, "X-ClickHouse-User", "default", "X-ClickHouse-Key", "owner")
                        .body())
                .isEqualTo("default\n");
        assertThat(asAnn("mistaken", who)).contains("(AUTHENTICATION_FAILED)").doesNotContain("mistaken");
    }

    @Test
    void aPersonIsChallengedAndAPageIsNot() throws Exception {
        HttpResponse<String> person = SERVER.post("", "SELECT 1");
        HttpResponse<String> page = SERVER.post("", "SELECT 1", "X-Requested-With", "fetch");

        assertThat(List.of(person.statusCode(), page.statusCode())).containsOnly(401);
        assertThat(person.headers().firstValue("WWW-Authenticate")).isPresent();
        assertThat(page.headers().firstValue("WWW-Authenticate")).isEmpty();
    }

    @Test
    void aSelectOnlyTokenReadsItsTableUntilItIsDropped() throws Exception {
        String token = token("GRANTS (SELECT ON default.orders)");

        assertThat(asAnn(token, "SELECT n FROM orders")).isEqualTo("7\n");
        for (String refused : List.of(
                "INSERT INTO orders VALUES (1)",
                "SELECT n FROM orders WHERE n IN (SELECT n FROM salaries)",
                "CREATE TOKEN")) {
            assertThat(asAnn(token, refused)).as(refused).contains("(ACCESS_DENIED)");
        }

        assertThat(asAnn(PASSWORD, "DROP TOKEN '" + token + "'")).isEmpty();
        assertThat(asAnn(token, "SELECT n FROM orders")).contains("(AUTHENTICATION_FAILED)");
    }

    @Test
    void anExpiredTokenFails() throws Exception {
        String token = token("VALID FOR INTERVAL 1 SECOND");

        SERVER.await("SELECT now() > " + (Instant.now().getEpochSecond() + 1), "1");

        assertThat(asAnn(token, "SELECT n FROM orders")).contains("(AUTHENTICATION_FAILED)");
    }

    @Test
    void aSessionBelongsToItsLogin() throws Exception {
        SERVER.post("session_id=s&password=owner", "SELECT 1");

        assertThat(SERVER.post("session_id=s&session_check=1&user=ann&password=" + encode(PASSWORD), "SELECT 1")
                        .body())
                .contains("(SESSION_NOT_FOUND)");
    }

    @Test
    void guessingIsStopped() throws Exception {
        try (TestServer strict =
                new TestServer(Map.of("max_failed_logins", "1"), new ServerOptions(TestServer.ANY_PORT))) {
            strict.post("password=first", "SELECT 1");

            assertThat(strict.post("password=second", "SELECT 1").body()).contains("max_failed_logins");
        }
    }

    private static String token(String clauses) throws Exception {
        String row = asAnn(PASSWORD, "CREATE TOKEN " + clauses);
        assertThat(row).doesNotStartWith("Code:");
        return row.split("\\s", -1)[0];
    }

    private static String asAnn(String secret, String sql) throws Exception {
        String basic = Base64.getEncoder().encodeToString(("ann:" + secret).getBytes(UTF_8));
        return SERVER.post("", sql, "Authorization", "Basic " + basic).body();
    }
}
