package dev.freshet.iceberg;

import dev.freshet.error.QueryException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;

/** Files by their locations, as Iceberg's metadata spells them. Whatever is written is durable when the call returns. */
interface Storage {
    /** The stamp differs if another file has taken the name. */
    record Entry(String name, String stamp, long size) {}

    /** One spelling for each location, with no slash at its end. */
    String canonical(String location);

    /** Whether a location, which need not be one that can be reached, is this canonical one. */
    default boolean isAt(String location, String canonical) {
        try {
            return canonical(location).equals(canonical);
        } catch (QueryException elsewhere) {
            return false;
        }
    }

    /** The files of a folder whose names start so. */
    List<Entry> list(String folder, String prefix);

    byte[] read(String location);

    /** For a file that never changes. */
    default byte[] readOnce(String location) {
        return read(location);
    }

    /** A file on this machine with the content of one that never changes. If a copy is needed, it goes where the supplier says. */
    Path local(String location, Supplier<Path> copy);

    void write(String location, byte[] content);

    /** The local file may be gone afterwards. */
    void upload(Path file, String location);

    /**
     * Makes the whole file appear at once, or returns false if the name is taken.
     *
     * @throws CommitStateUnknownException if it cannot tell which
     */
    boolean create(String location, byte[] content);

    void delete(String location);
}
