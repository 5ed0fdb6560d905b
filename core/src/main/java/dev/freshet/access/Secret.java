package dev.freshet.access;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/**
 * A password or a token, salted and hashed. The components' names are the stored format.
 *
 * @param rounds are those of PBKDF2 with HMAC-SHA256, or 0 for one SHA-256 of the text and then the salt
 */
public record Secret(int rounds, String salt, String hash) {
    /** OWASP's count for PBKDF2 with HMAC-SHA256. */
    static final int PASSWORD_ROUNDS = 600_000;

    private static final int RANDOM_CHARACTERS = 32;
    private static final String ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    private static final SecureRandom RANDOM = new SecureRandom();

    /** People choose passwords, so trying one must be slow. */
    public static Secret ofPassword(String password) {
        return of(PASSWORD_ROUNDS, randomText(), password);
    }

    /** A token is too random to be guessed, however quick the hash. */
    public static Secret ofToken(String token) {
        return of(0, randomText(), token);
    }

    public static String randomText() {
        return RANDOM.ints(RANDOM_CHARACTERS, 0, ALPHABET.length())
                .mapToObj(i -> ALPHABET.substring(i, i + 1))
                .collect(joining());
    }

    static Secret of(int rounds, String salt, String text) {
        try {
            byte[] hash = rounds == 0
                    ? MessageDigest.getInstance("SHA-256").digest((text + salt).getBytes(UTF_8))
                    : SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                            .generateSecret(new PBEKeySpec(text.toCharArray(), salt.getBytes(UTF_8), rounds, 256))
                            .getEncoded();
            return new Secret(rounds, salt, HexFormat.of().formatHex(hash));
        } catch (GeneralSecurityException missingAlgorithm) {
            throw new IllegalStateException(missingAlgorithm);
        }
    }

    /** Whether this is a password that was hashed with fewer rounds than a new one gets. */
    boolean isWeak() {
        return rounds > 0 && rounds < PASSWORD_ROUNDS;
    }

    public boolean matches(String text) {
        return MessageDigest.isEqual(
                HexFormat.of().parseHex(hash), HexFormat.of().parseHex(of(rounds, salt, text).hash));
    }

    @Override
    public String toString() {
        return "[HIDDEN]";
    }
}
