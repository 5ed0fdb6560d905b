package dev.freshet.storage.backup;

import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;
import static dev.freshet.error.ErrorCode.UNKNOWN_FORMAT_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.StoredForms;
import dev.freshet.storage.folder.Folder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;

/**
 * What makes a folder or a prefix a backup. It is written last. The components' names are the stored format.
 *
 * @param file names the data file beside it
 * @param isOfEverything says that the backup has users too, and every object under its own id
 * @param checksum is the SHA-256 of the data file and of the other components, and so stands for the whole chain
 */
record Manifest(
        int format,
        String file,
        boolean isOfEverything,
        @Nullable Base base,
        String checksum) {
    /** Like every file of a backup that has content, it has a name that {@code file()} refuses to read or write. */
    static final String NAME = "data.duckdb.manifest";

    private static final int MAX_BYTES = 1 << 16;

    /** The address is a URL, or a path. That starts beside this backup if both are folders, so that they can move together. */
    record Base(boolean inBucket, String address, String checksum) {}

    static Manifest of(String file, Path data, boolean isOfEverything, @Nullable Base base) throws IOException {
        return new Manifest(Folder.FORMAT, file, isOfEverything, base, "").sealed(data);
    }

    private Manifest sealed(Path data) throws IOException {
        String facts = format + "\n" + file + "\n" + isOfEverything
                + (base == null ? "" : "\n" + base.inBucket + "\n" + base.address + "\n" + base.checksum);
        return new Manifest(format, file, isOfEverything, base, checksum(facts, List.of(data)));
    }

    static String checksum(String facts, List<Path> files) throws IOException {
        MessageDigest digest = DigestUtils.getSha256Digest();
        digest.update(facts.getBytes(UTF_8));
        for (Path file : files) {
            DigestUtils.updateDigest(digest, file);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    static Manifest read(Path path) throws IOException {
        try (InputStream in = Files.newInputStream(path)) {
            Manifest manifest = StoredForms.read(new String(in.readNBytes(MAX_BYTES), UTF_8), Manifest.class);
            if (manifest.format > Folder.FORMAT) {
                throw new QueryException(
                        UNKNOWN_FORMAT_VERSION,
                        "The backup has format version %d, and this release reads up to %d"
                                .formatted(manifest.format, Folder.FORMAT));
            }
            if (String.valueOf(manifest.file).matches("data\\.duckdb[\\w.-]*")) {
                return manifest;
            }
        } catch (QueryException failure) {
            if (failure.code() != CORRUPTED_DATA) {
                throw failure;
            }
        }
        throw new QueryException(CORRUPTED_DATA, "Its manifest cannot be read");
    }

    boolean matches(Path data) throws IOException {
        return sealed(data).equals(this);
    }

    byte[] bytes() {
        return StoredForms.write(this).getBytes(UTF_8);
    }
}
