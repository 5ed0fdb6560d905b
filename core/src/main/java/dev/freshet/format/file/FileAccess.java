package dev.freshet.format.file;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.DATABASE_ACCESS_DENIED;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which files statements may use. A relative path starts at the folder, or at the working directory without one. */
public record FileAccess(@Nullable Path confinedTo) {
    private static final int MAX_FILES = 100_000;

    /** The files that a path or a pattern names, in the order of their names. There is at least one. The compression may be auto. */
    public List<Source> matching(String pattern, String compression) {
        Map<Path, Source> files = new LinkedHashMap<>();
        // A file may have a pattern's signs in its own name.
        List<String> names =
                !Globs.isPattern(pattern) || Files.isRegularFile(resolve(pattern)) ? List.of(pattern) : expand(pattern);
        for (String name : names) {
            Path path = resolve(name);
            if (Files.isRegularFile(path)) {
                files.putIfAbsent(path, Source.of(name, path, Compression.of(compression, name), 0));
            }
        }
        if (files.isEmpty()) {
            String problem = Globs.isPattern(pattern)
                    ? "No file matches %s"
                    : Files.exists(resolve(pattern)) ? "%s is not a regular file" : "File %s does not exist";
            throw new QueryException(FILE_DOESNT_EXIST, problem.formatted(Quoting.string(pattern)));
        }
        return List.copyOf(files.values());
    }

    private List<String> expand(String pattern) {
        Set<String> names = new TreeSet<>();
        for (String alternative : Globs.alternatives(pattern)) {
            expand("", List.of(alternative.split("/", -1)), names);
        }
        return List.copyOf(names);
    }

    /** Each folder is checked before it is listed, so a pattern learns nothing about what lies outside. */
    private void expand(String folder, List<String> parts, Set<String> names) {
        String part = parts.get(0);
        List<String> rest = parts.subList(1, parts.size());
        if (part.equals("**")) {
            expand(folder, rest.isEmpty() ? List.of("*") : rest, names);
            for (String name : list(folder)) {
                if (Files.isDirectory(resolve(folder).resolve(name), LinkOption.NOFOLLOW_LINKS)) {
                    expand(folder + name + "/", parts, names);
                }
            }
            return;
        }
        for (String name : Globs.isPattern(part)
                ? list(folder).stream()
                        .filter(entry -> Globs.matches(part, entry))
                        .toList()
                : List.of(part)) {
            if (!rest.isEmpty()) {
                expand(folder + name + "/", rest, names);
            } else if (names.add(folder + name) && names.size() > MAX_FILES) {
                throw new QueryException(BAD_ARGUMENTS, "A pattern may match at most " + MAX_FILES + " files");
            }
        }
    }

    private List<String> list(String folder) {
        Path path = resolve(folder);
        if (!Files.isDirectory(path)) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(path)) {
            return entries.map(entry -> entry.getFileName().toString()).toList();
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot list " + Quoting.string(folder) + ": " + FileErrors.describe(failure),
                    failure);
        }
    }

    /** The path with links followed as far as it exists. */
    public Path resolve(String given) {
        try {
            Path path = real((confinedTo == null ? Path.of(given) : confinedTo.resolve(given)).toAbsolutePath());
            if (confinedTo != null && !path.startsWith(real(confinedTo.toAbsolutePath()))) {
                throw new QueryException(
                        DATABASE_ACCESS_DENIED, "File " + Quoting.string(given) + " is outside the user_files folder");
            }
            // A backup's data file is refused, because it holds every table and every password's hash.
            if (confinedTo != null && String.valueOf(path.getFileName()).startsWith("data.duckdb")) {
                throw new QueryException(
                        DATABASE_ACCESS_DENIED,
                        "File " + Quoting.string(given) + " is named as a backup's data, which only RESTORE reads");
            }
            return path;
        } catch (IOException | InvalidPathException failure) {
            throw new QueryException(CANNOT_OPEN_FILE, "Cannot use the path " + Quoting.string(given), failure);
        }
    }

    private static Path real(Path path) throws IOException {
        Path parent = path.getParent();
        if (parent == null || Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return path.toRealPath();
        }
        // After a missing folder, .. leads back to what exists, and that may be a link.
        Path shortened = real(parent).resolve(path.getFileName()).normalize();
        return Files.exists(shortened, LinkOption.NOFOLLOW_LINKS) ? shortened.toRealPath() : shortened;
    }
}
