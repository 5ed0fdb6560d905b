package dev.freshet.iceberg;

import dev.freshet.collect.Maps;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.engine.duckdb.block.BlockSpool;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.folder.Folders;
import dev.freshet.type.Types;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Working files that go when their transaction ends. */
record WorkFiles(Path scratch, Transaction transaction) {
    private static final System.Logger LOG = System.getLogger(WorkFiles.class.getName());

    /** A name for a file or a folder. */
    Path next() {
        Path path = scratch.resolve("lake-" + UUID.randomUUID());
        transaction.atEnd(() -> delete(path));
        return path;
    }

    static void delete(Path path) {
        BlockSpool.discard(path);
        try {
            Folders.delete(path);
        } catch (IOException failure) {
            // The folder is emptied at the next start.
            LOG.log(System.Logger.Level.WARNING, "Cannot delete " + path, failure);
        }
    }

    /** A plan with two Int64 columns, for more pairs than would fit in a statement. The source is given what takes them. */
    Plan pairs(Consumer<BiConsumer<Long, Long>> source) {
        try (BlockSpool spool = new BlockSpool(next(), List.of(Types.INT64, Types.INT64))) {
            source.accept((first, second) -> {
                spool.writer().setLong(0, first);
                spool.writer().setLong(1, second);
                spool.writer().endRow();
            });
            List<Expression> numbers = spool.columns().stream()
                    .map(column -> Expressions.apply("CAST", column, term -> Term.cast(Types.INT64, "$1")))
                    .toList();
            return Plans.project(
                    spool.finish(),
                    Maps.zip(List.of(new Column("first", Types.INT64), new Column("second", Types.INT64)), numbers));
        }
    }
}
