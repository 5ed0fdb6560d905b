package dev.freshet.subscription;

import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;

import dev.freshet.block.BlockBuilder;
import dev.freshet.collect.Lists;
import dev.freshet.context.ChangeAction;
import dev.freshet.context.ResultSink;
import dev.freshet.error.QueryException;
import dev.freshet.type.Field;
import dev.freshet.type.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes what a subscriber gets: rows with an action and a version. A mark is a row whose own columns have their types' defaults. */
public final class Messages {
    private static final int BLOCK_ROWS = 2048;

    private final ResultSink sink;
    private final List<@Nullable Object> blank;
    private final BlockBuilder block;
    private int rows;

    /** Starts the result, unless the sink cannot pass rows on before their end. */
    public Messages(ResultSink sink, List<Field> columns) {
        List<Field> all = Lists.concat(columns, ChangeAction.COLUMNS);
        if (columns.stream()
                .anyMatch(own -> ChangeAction.COLUMNS.stream()
                        .anyMatch(added -> added.name().equals(own.name())))) {
            throw new QueryException(
                    DUPLICATE_COLUMN,
                    "A subscription adds the columns change$action and change$version. Give the query's own another name");
        }
        this.sink = sink;
        blank = columns.stream()
                .<@Nullable Object>map(column -> Types.defaultValue(column.type()))
                .toList();
        block = new BlockBuilder(all.stream().map(Field::type).toList());
        sink.flush();
        sink.start(all);
    }

    public void reset(History history) {
        mark(ChangeAction.RESET, history.version());
        history.answer().rows().forEach(row -> add(row, ChangeAction.INSERT, history.version()));
        mark(ChangeAction.COMMIT, history.version());
    }

    public void change(Change change) {
        change.removed().forEach(row -> add(row, ChangeAction.DELETE, change.to()));
        change.added().forEach(row -> add(row, ChangeAction.INSERT, change.to()));
        mark(ChangeAction.COMMIT, change.to());
    }

    public void mark(ChangeAction action, long version) {
        add(blank, action, version);
    }

    private void add(List<@Nullable Object> row, ChangeAction action, long version) {
        for (int column = 0; column < row.size(); column++) {
            block.set(column, row.get(column));
        }
        block.set(row.size(), action.name());
        block.setLong(row.size() + 1, version);
        block.endRow();
        if (++rows == BLOCK_ROWS) {
            write();
        }
    }

    private void write() {
        if (rows > 0) {
            rows = 0;
            sink.write(block.build());
        }
    }

    public void send() {
        write();
        sink.flush();
    }
}
