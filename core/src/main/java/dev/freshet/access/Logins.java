package dev.freshet.access;

import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;

import dev.freshet.error.QueryException;
import java.net.InetAddress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Checks passwords and tokens, and turns away whoever keeps guessing. */
public final class Logins {
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final int MAX_REMEMBERED = 10_000;

    /** Tried for a user that does not exist, so that the time taken tells nothing. */
    private static final Secret DECOY = new Secret(Secret.PASSWORD_ROUNDS, "decoy", "00");

    private record Trial(Secret secret, String digest) {}

    /** The different wrong secrets since a time. A script that repeats a withdrawn token is not guessing. */
    private record Guesses(Instant since, Set<String> digests) {}

    private final Clock clock;
    private final long mostFailures;
    private final String salt = Secret.randomText();

    /** HTTP sends the password with every request, and hashing it is slow on purpose. */
    private final Map<Trial, Boolean> trials = recent();

    private final Map<InetAddress, Guesses> guesses = recent();

    /** The limit is for each address and minute, and 0 is none. */
    public Logins(Clock clock, long mostFailures) {
        this.clock = clock;
        this.mostFailures = mostFailures;
    }

    private static <K, V> Map<K, V> recent() {
        return Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
            @Override
            protected boolean removeEldestEntry(Map.Entry<K, V> eldest) {
                return size() > MAX_REMEMBERED;
            }
        });
    }

    public Login check(Accounts accounts, String name, String secret, InetAddress from) {
        String digest = Secret.of(0, salt, name + ":" + secret).hash();
        Set<String> wrong = admit(from, digest);
        Account user = accounts.find(Accounts.Kind.USER, name)
                .filter(found -> found.user().hosts().stream().anyMatch(host -> Networks.contains(host, from)))
                .orElse(null);
        if (user == null) {
            matches(DECOY, secret, digest);
        }
        Set<Long> matching = user == null
                ? Set.of()
                : user.user().credentials().stream()
                        // Without a password, a user is for this machine alone.
                        .filter(each -> each.secret() == null
                                ? secret.isEmpty() && from.isLoopbackAddress()
                                : matches(each.secret(), secret, digest))
                        .map(Credential::id)
                        .collect(Collectors.toUnmodifiableSet());
        if (user == null || matching.isEmpty()) {
            throw new QueryException(
                    AUTHENTICATION_FAILED,
                    name + ": Authentication failed: password is incorrect, or there is no user with such name");
        }
        wrong.remove(digest);
        Login login = new Login(user.id(), matching);
        Authority.of(accounts, login, clock.instant());
        return login;
    }

    private boolean matches(Secret stored, String secret, String digest) {
        if (stored.rounds() == 0) {
            return stored.matches(secret);
        }
        Trial trial = new Trial(stored, digest);
        Boolean known = trials.get(trial);
        if (known == null) {
            known = stored.matches(secret);
            trials.put(trial, known);
        }
        return known;
    }

    /** An attempt counts as failed until it has succeeded, so that many at once get no further than one after another. */
    private synchronized Set<String> admit(InetAddress from, String digest) {
        Instant now = clock.instant();
        Guesses known = guesses.get(from);
        if (known == null || Duration.between(known.since, now).abs().compareTo(WINDOW) >= 0) {
            known = new Guesses(now, ConcurrentHashMap.newKeySet());
            guesses.put(from, known);
        }
        if (mostFailures > 0) {
            if (known.digests.size() >= mostFailures) {
                throw new QueryException(
                        AUTHENTICATION_FAILED,
                        "Authentication failed: this address has reached max_failed_logins, %d in a minute. Try again later"
                                .formatted(mostFailures));
            }
            known.digests.add(digest);
        }
        return known.digests;
    }
}
