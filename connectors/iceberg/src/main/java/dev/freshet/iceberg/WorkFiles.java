package dev.freshet.iceberg;

import dev.freshet.engine.Transaction;
import dev.freshet.function.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.storage.Folders;
import dev.freshet.type.Types;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Working files that go when their transaction ends. */
record WorkFiles(Path scratch, Transaction transaction) {
    private static final System.Logger LOG = System.getLogger(WorkFiles.class.getName());
    private static final int LONGEST_PAIR = 42;

    /** A name for a file or a folder. */
    Path next() {
        Path path = scratch.resolve("lake-" + UUID.randomUUID());
        transaction.atEnd(() -> delete(path));
        return path;
    }

    static void delete(Path path) {
        try {
            Folders.delete(path);
        } catch (IOException failure) {
            // The folder is emptied at the next start.
            LOG.log(System.Logger.Level.WARNING, "Cannot delete " + path, failure);
        }
    }

    /** A plan with two Int64 columns, for more pairs than would fit in a statement. The source is given what takes them. */
    Plan pairs(Consumer<BiConsumer<Long, Long>> source) {
        Path file = next();
        long bytes;
        try {
            try (Writer out = Files.newBufferedWriter(file)) {
                source.accept((first, second) -> {
                    try {
                        out.write(first + "," + second + "\n");
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                });
            }
            bytes = Files.size(file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        Map<Column, String> stored = new LinkedHashMap<>();
        Map<Column, Expression> numbers = new LinkedHashMap<>();
        for (int i = 0; i < 2; i++) {
            Column text = new Column("text", Types.STRING);
            stored.put(text, FileLayout.Text.column(i));
            numbers.put(
                    new Column("number", Types.INT64),
                    Expressions.apply("CAST", text, term -> Term.cast(Types.INT64, "$1")));
        }
        return bytes == 0
                ? Plans.empty(List.copyOf(numbers.keySet()))
                : Plans.project(
                        new Plan.FileScan(
                                new FileLayout.Text(2, bytes, LONGEST_PAIR, false), List.of(file.toString()), stored),
                        numbers);
    }
}
