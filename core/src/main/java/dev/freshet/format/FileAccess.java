package dev.freshet.format;

import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Decides which files statements may use. A relative path starts at the folder, or at the working directory without one. */
public record FileAccess(@Nullable Path confinedTo) {
    public Path existing(String given) {
        Path path = resolve(given);
        if (!Files.isRegularFile(path)) {
            throw new QueryException(FILE_DOESNT_EXIST, "File " + Quoting.string(given) + " does not exist");
        }
        return path;
    }

    /** The path with links followed as far as it exists. */
    public Path resolve(String given) {
        try {
            Path path = real((confinedTo == null ? Path.of(given) : confinedTo.resolve(given)).toAbsolutePath());
            if (confinedTo != null && !path.startsWith(real(confinedTo.toAbsolutePath()))) {
                throw new QueryException(
                        DATABASE_ACCESS_DENIED, "File " + Quoting.string(given) + " is outside the user_files folder");
            }
            return path;
        } catch (IOException | java.nio.file.InvalidPathException failure) {
            throw new QueryException(CANNOT_OPEN_FILE, "Cannot use the path " + Quoting.string(given), failure);
        }
    }

    private static Path real(Path path) throws IOException {
        Path parent = path.getParent();
        return parent == null || Files.exists(path, java.nio.file.LinkOption.NOFOLLOW_LINKS)
                ? path.toRealPath()
                : real(parent).resolve(path.getFileName()).normalize();
    }
}
