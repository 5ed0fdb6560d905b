package dev.freshet.server.serving;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** TLS from PEM files. */
public final class Tls {
    /** The key store exists only in memory, so it needs no password. */
    private static final char[] NO_PASSWORD = {};

    private Tls() {}

    /** The server's own certificate comes first in its file, and then the rest of its chain. */
    public static SSLContext serving(Path certificateFile, Path keyFile) {
        try {
            Certificate[] chain = certificates(certificateFile);
            PrivateKey key = privateKey(keyFile);
            if (!belongTogether(key, chain[0])) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "The key in %s is not that of the first certificate in %s".formatted(keyFile, certificateFile));
            }
            KeyStore store = emptyStore();
            store.setKeyEntry("server", key, NO_PASSWORD, chain);
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store, NO_PASSWORD);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), null, null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw unusable(certificateFile, e);
        }
    }

    /** A context for a client that trusts only the certificates in this file. */
    public static SSLContext trusting(Path certificateFile) {
        try {
            KeyStore store = emptyStore();
            for (Certificate certificate : certificates(certificateFile)) {
                store.setCertificateEntry("trusted" + store.size(), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException e) {
            throw unusable(certificateFile, e);
        }
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        return store;
    }

    private static Certificate[] certificates(Path file) throws CertificateException {
        Certificate[] found = CertificateFactory.getInstance("X.509")
                .generateCertificates(new ByteArrayInputStream(read(file)))
                .toArray(Certificate[]::new);
        if (found.length == 0) {
            throw new CertificateException("the file holds none");
        }
        return found;
    }

    private static PrivateKey privateKey(Path file) {
        QueryException none = new QueryException(BAD_ARGUMENTS, file + " holds no unencrypted private key in PEM");
        try (PEMParser parser = new PEMParser(new StringReader(new String(read(file), ISO_8859_1)))) {
            for (Object item = parser.readObject(); item != null; item = parser.readObject()) {
                if ((item instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : item) instanceof PrivateKeyInfo key) {
                    return new JcaPEMKeyConverter().getPrivateKey(key);
                }
            }
        } catch (IOException | IllegalArgumentException | IllegalStateException mayQuoteTheKey) {
            throw none;
        }
        throw none;
    }

    /** Otherwise the server would start, and then fail every handshake. */
    private static boolean belongTogether(PrivateKey key, Certificate certificate) throws GeneralSecurityException {
        if (!key.getAlgorithm().equals(certificate.getPublicKey().getAlgorithm())) {
            return false;
        }
        Signature signature = Signature.getInstance(
                switch (key.getAlgorithm()) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    default -> key.getAlgorithm();
                });
        signature.initSign(key);
        signature.update((byte) 0);
        byte[] signed = signature.sign();
        signature.initVerify(certificate.getPublicKey());
        signature.update((byte) 0);
        return signature.verify(signed);
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new QueryException(CANNOT_OPEN_FILE, "Cannot read " + file + ": " + FileErrors.describe(e), e);
        }
    }

    private static QueryException unusable(Path file, Exception cause) {
        return new QueryException(
                BAD_ARGUMENTS, "Cannot use the certificates in " + file + ": " + cause.getMessage(), cause);
    }
}
