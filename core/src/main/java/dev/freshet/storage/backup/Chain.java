package dev.freshet.storage.backup;

import static dev.freshet.error.ErrorCode.BACKUP_DAMAGED;
import static dev.freshet.error.ErrorCode.BACKUP_NOT_FOUND;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.CORRUPTED_DATA;

import dev.freshet.context.Cancellation;
import dev.freshet.engine.duckdb.Attachment;
import dev.freshet.engine.duckdb.TableChain;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import dev.freshet.storage.commit.Journal;
import dev.freshet.storage.commit.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A backup with all that it rests on, checked from end to end and attached. */
public final class Chain implements AutoCloseable {

    private final Store store;
    private final List<Shelf.Link> links;
    private final List<Attachment> files = new ArrayList<>();

    private Chain(Store store, List<Shelf.Link> links) {
        this.store = store;
        this.links = links;
    }

    /** Opens the backup that a RESTORE names, and does the work on it. */
    public static void read(Store store, Shelves shelves, Cancellation cancellation, Consumer<Chain> work) {
        Shelf shelf = shelves.own();
        try (Chain chain = open(store, shelves, shelf, shelves.statedBase(), cancellation)) {
            work.accept(chain);
        } catch (QueryException failure) {
            throw damaged(shelf, failure);
        }
    }

    /** @param movedBase is where the backup's base is now, if not where its manifest says */
    static Chain open(Store store, Shelves shelves, Shelf last, Optional<Shelf> movedBase, Cancellation cancellation) {
        List<Shelf.Link> links = new ArrayList<>();
        Shelf shelf = last;
        Manifest.Base wanted = null;
        do {
            cancellation.check();
            Shelf.Link link = link(shelf, wanted, last);
            links.add(0, link);
            wanted = link.manifest() == null ? null : link.manifest().base();
            if (wanted != null) {
                shelf = links.size() == 1 && movedBase.isPresent() ? movedBase.get() : shelves.follow(shelf, wanted);
            }
        } while (wanted != null);
        Chain chain = new Chain(store, links);
        try {
            links.forEach(link -> chain.files.add(store.attach(link.data(), true)));
            return chain;
        } catch (RuntimeException | Error failure) {
            chain.close();
            throw failure;
        }
    }

    private static Shelf.Link link(Shelf shelf, Manifest.@Nullable Base wanted, Shelf last) {
        try {
            Shelf.Link link = shelf.open()
                    .orElseThrow(() -> new QueryException(
                            BACKUP_NOT_FOUND,
                            "There is no backup at " + shelf
                                    + (wanted == null ? "" : ", on which " + last + " rests")));
            if (wanted != null && !link.checksum().equals(wanted.checksum())) {
                throw new QueryException(CORRUPTED_DATA, "It is not the backup on which " + last + " rests");
            }
            return link;
        } catch (QueryException failure) {
            throw damaged(shelf, failure);
        } catch (IOException failure) {
            throw new QueryException(
                    CANNOT_OPEN_FILE,
                    "Cannot read the backup %s: %s".formatted(shelf, FileErrors.describe(failure)),
                    failure);
        }
    }

    private static QueryException damaged(Shelf shelf, QueryException failure) {
        return failure.code() == CORRUPTED_DATA
                ? new QueryException(
                        BACKUP_DAMAGED, "The backup %s cannot be used. %s".formatted(shelf, failure.reason()), failure)
                : failure;
    }

    private Shelf.Link last() {
        return links.get(links.size() - 1);
    }

    String checksum() throws IOException {
        return last().checksum();
    }

    public boolean isOfEverything() {
        Manifest manifest = last().manifest();
        return manifest == null || manifest.isOfEverything();
    }

    /** Every link has the whole catalog. */
    public Journal.Loaded catalog(Transaction transaction) {
        return Journal.load(transaction, files.get(files.size() - 1).qualify(Journal.NAME));
    }

    public TableChain tables(Transaction transaction) {
        return new TableChain(transaction, files);
    }

    @Override
    public void close() {
        try {
            files.forEach(Attachment::close);
        } finally {
            store.idle().closeAll();
        }
    }
}
