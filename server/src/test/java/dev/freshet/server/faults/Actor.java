package dev.freshet.server.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import java.util.Random;

/** One client. It knows what its acknowledged statements did, and what one that got no answer may have done. */
abstract class Actor<S> {
    final ServerProcess server;
    final Random random;
    private S known;
    private Optional<S> possible = Optional.empty();
    private long acknowledged;

    /** A statement, and the state after it. */
    record Step<S>(String sql, S after) {}

    Actor(ServerProcess server, long seed, S start) {
        this.server = server;
        this.random = new Random(seed);
        this.known = start;
    }

    abstract Step<S> next(S state);

    /** Reads what this client has written. */
    abstract String observe();

    /** What that gives in a state. */
    abstract String expect(S state);

    long acknowledged() {
        return acknowledged;
    }

    void act() {
        if (possible.isPresent()) {
            check();
        }
        Step<S> step = next(known);
        possible = Optional.of(step.after());
        try {
            server.sql(step.sql());
        } catch (ServerProcess.Refused refused) {
            if (!refused.getMessage().contains("may or may not")) {
                possible = Optional.empty();
            }
            throw refused;
        }
        known = step.after();
        possible = Optional.empty();
        acknowledged++;
        check();
    }

    void check() {
        String seen = observe();
        known = possible.filter(state -> expect(state).equals(seen)).orElse(known);
        possible = Optional.empty();
        assertThat(seen).as("what %s wrote", this).isEqualTo(expect(known));
    }
}
