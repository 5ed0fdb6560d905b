package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.ResultSink;
import dev.freshet.type.DisplayText;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.ArrayList;
import java.util.List;

/** Vertical: a line for each value, unescaped. */
public final class VerticalWriter implements ResultSink {
    private record Line(String label, Type type, Printer printer) {}

    private final TextOutput output;
    private final List<Line> lines = new ArrayList<>();

    public VerticalWriter(TextOutput output) {
        this.output = output;
    }

    @Override
    public void start(List<Field> columns) {
        int widest = columns.stream()
                .mapToInt(column -> DisplayText.width(column.name()))
                .max()
                .orElse(0);
        for (Field column : columns) {
            String label = column.name() + ": " + " ".repeat(widest - DisplayText.width(column.name()));
            lines.add(new Line(label, column.type(), output.printer(column.type(), ValuePrinter::plainPrinter)));
        }
    }

    @Override
    public void write(Block rows) {
        output.write(
                rows,
                (block, row, number, out) ->
                        out.text(text(number == 1 ? "" : "\n", "Row " + number + ":", block, row)));
    }

    @Override
    public void totals(Block row) {
        output.buffer().append(text("\n\n", "Totals:", row, 0));
    }

    @Override
    public void flush() {
        output.flush();
    }

    @Override
    public void finish() {
        output.flush();
    }

    private String text(String gap, String title, Block block, int row) {
        StringBuilder out = new StringBuilder();
        out.append(gap)
                .append(title)
                .append('\n')
                .append("─".repeat(title.length()))
                .append('\n');
        for (int i = 0; i < lines.size(); i++) {
            Line line = lines.get(i);
            line.printer().printOr(DisplayText.NULL, block.get(row, i), out.append(line.label()));
            out.append(DisplayText.magnitude(line.type(), block.get(row, i))).append('\n');
        }
        return out.toString();
    }
}
