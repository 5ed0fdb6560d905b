package dev.freshet.access;

import static dev.freshet.error.ErrorCode.AUTHENTICATION_FAILED;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.error.QueryException;
import java.net.InetAddress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** Checks passwords and tokens, and turns away whoever keeps guessing. */
public final class Logins {
    private static final Duration WINDOW = Duration.ofMinutes(1);
    private static final int MAX_REMEMBERED = 10_000;

    /** This hash is tried for a user that does not exist, so that the time taken does not reveal which users do. */
    private static final Secret DECOY = new Secret(Secret.PASSWORD_ROUNDS, "decoy", "00");

    private record Trial(Secret secret, String digest) {}

    /** The different wrong secrets since a time. A script that repeats a withdrawn token is not guessing. */
    private record Guesses(Instant since, Set<String> digests) {}

    private final Clock clock;
    private final long maxFailures;
    private final String salt = Secret.randomText();

    /** Remembers whether a password matched a hash. HTTP sends the password with every request, and hashing is slow on purpose. */
    private final Cache<Trial, Boolean> trials = recent();

    /** The new hash of each weak one, so that it is computed once even if it cannot be stored yet. */
    private final Cache<Secret, Secret> stronger = recent();

    private final Cache<InetAddress, Guesses> guesses = recent();

    /** The limit is for each address and minute, and 0 is none. */
    public Logins(Clock clock, long maxFailures) {
        this.clock = clock;
        this.maxFailures = maxFailures;
    }

    private static <K, V> Cache<K, V> recent() {
        return Caffeine.newBuilder()
                .maximumSize(MAX_REMEMBERED)
                .executor(Runnable::run)
                .build();
    }

    private String digest(String name, String secret) {
        return Secret.of(0, salt, name + ":" + secret).hash();
    }

    public Login check(Accounts accounts, String name, String secret, InetAddress from) {
        String digest = digest(name, secret);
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

    /**
     * If the login used a password whose hash has too few rounds, gives the change that stores a new hash. The change leaves alone a
     * password that has been replaced in the meantime.
     */
    public Optional<UnaryOperator<Accounts>> rehash(Accounts accounts, Login login, String password) {
        Account user = accounts.find(login.userId()).orElseThrow();
        Map<Secret, Secret> replacements = new HashMap<>();
        for (Credential credential : user.user().credentials()) {
            Secret old = credential.secret();
            if (old != null && old.isWeak() && login.credentialIds().contains(credential.id())) {
                Secret renewed = stronger.get(old, weak -> Secret.ofPassword(password));
                trials.put(new Trial(renewed, digest(user.name(), password)), true);
                replacements.put(old, renewed);
            }
        }
        return replacements.isEmpty()
                ? Optional.empty()
                : Optional.of(now -> now.find(user.id())
                        .map(found -> now.with(replaced(found, replacements)))
                        .orElse(now));
    }

    private static Account replaced(Account user, Map<Secret, Secret> replacements) {
        List<Credential> credentials = user.user().credentials().stream()
                .map(each -> Optional.ofNullable(each.secret())
                        .map(replacements::get)
                        .map(each::with)
                        .orElse(each))
                .toList();
        return user.with(user.user().with(credentials));
    }

    private boolean matches(Secret stored, String secret, String digest) {
        return stored.rounds() == 0
                ? stored.matches(secret)
                : trials.get(new Trial(stored, digest), trial -> stored.matches(secret));
    }

    /** An attempt counts as failed until it has succeeded, so that many at once get no further than one after another. */
    private synchronized Set<String> admit(InetAddress from, String digest) {
        Instant now = clock.instant();
        Guesses known = guesses.getIfPresent(from);
        if (known == null || Duration.between(known.since, now).abs().compareTo(WINDOW) >= 0) {
            known = new Guesses(now, ConcurrentHashMap.newKeySet());
            guesses.put(from, known);
        }
        if (maxFailures > 0) {
            if (known.digests.size() >= maxFailures) {
                throw new QueryException(
                        AUTHENTICATION_FAILED,
                        "Authentication failed: this address has reached max_failed_logins, %d in a minute. Try again later"
                                .formatted(maxFailures));
            }
            known.digests.add(digest);
        }
        return known.digests;
    }
}
