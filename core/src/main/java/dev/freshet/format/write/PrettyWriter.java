package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.type.DisplayText;
import dev.freshet.type.Field;
import dev.freshet.type.ValuePrinter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The Pretty formats. A long result shows only its first and last rows, which bounds the memory used. */
public final class PrettyWriter implements RowWriter {
    private static final int ROWS_AT_EACH_END = 500;
    private static final int MAX_VALUE_LENGTH = 10_000;

    private final TextOutput output;
    private final PrettyTable.Style style;
    private final List<PrettyTable.Row> first = new ArrayList<>();
    private final Deque<PrettyTable.Row> last = new ArrayDeque<>();
    private List<Field> columns = List.of();
    private List<ValuePrinter.Printer> printers = List.of();
    private PrettyTable.@Nullable Row totals;
    private long count;

    /** A result that is flushed has no end, and none of its rows may be left out. */
    private boolean isLive;

    public PrettyWriter(TextOutput output, PrettyTable.Style style) {
        this.output = output;
        this.style = style;
    }

    @Override
    public void start(List<Field> columns) {
        this.columns = columns;
        printers = columns.stream()
                .map(column -> output.printer(column.type(), ValuePrinter::plainPrinter))
                .toList();
    }

    @Override
    public void row(Block block, int row) {
        if (isLive && first.size() == ROWS_AT_EACH_END) {
            flush();
        }
        PrettyTable.Row printed = print(++count, block, row);
        if (first.size() < ROWS_AT_EACH_END) {
            first.add(printed);
            return;
        }
        if (last.size() == ROWS_AT_EACH_END) {
            last.removeFirst();
        }
        last.addLast(printed);
    }

    @Override
    public void totals(Block row) {
        totals = print(1, row, 0);
    }

    /** The rows so far make a table of their own. */
    @Override
    public void flush() {
        isLive = true;
        finish();
        first.clear();
        last.clear();
        count = 0;
    }

    @Override
    public void finish() {
        List<PrettyTable.Row> shown =
                Stream.concat(first.stream(), last.stream()).toList();
        if (!shown.isEmpty()) {
            new PrettyTable(output, style, columns, shown).draw();
        }
        if (shown.size() < count) {
            output.buffer().append("Showed " + shown.size() + " out of " + count + " rows.\n");
        }
        if (totals != null) {
            output.buffer().append("\nTotals:\n");
            new PrettyTable(output, style, columns, List.of(totals)).draw();
        }
        output.flush();
    }

    private PrettyTable.Row print(long number, Block block, int row) {
        List<String> cells = new ArrayList<>(columns.size());
        for (int i = 0; i < columns.size(); i++) {
            StringBuilder cell = new StringBuilder();
            printers.get(i).printOr(DisplayText.NULL, block.get(row, i), cell);
            String text = cell.toString();
            // The first row is whole, so that a lone value such as SHOW CREATE's is never cut.
            cells.add(
                    number > 1 && text.length() > MAX_VALUE_LENGTH ? text.substring(0, MAX_VALUE_LENGTH) + "⋯" : text);
        }
        int end = columns.size() - 1;
        return new PrettyTable.Row(
                number, cells, DisplayText.magnitude(columns.get(end).type(), block.get(row, end)));
    }
}
