package dev.freshet.format.write;

import dev.freshet.type.DisplayText;
import dev.freshet.type.Field;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Draws rows of text as a table. */
public final class PrettyTable {
    public enum Style {
        /** Names inside the top border. */
        COMPACT,
        /** Names in a box of their own, and a rule between rows. */
        RULED,
        /** No borders. */
        SPACED
    }

    /** A gap in the numbers stands for rows left out. The remark goes to the right of the table. */
    record Row(long number, List<String> cells, String remark) {}

    /** A value that is wider than this sticks out of its column, so that it does not widen every row. */
    private static final int MAX_COLUMN_WIDTH = 250;

    private static final int ROWS_THAT_REPEAT_NAMES = 50;

    private final TextOutput output;
    private final StringBuilder out;
    private final Style style;
    private final List<Field> columns;
    private final List<Row> rows;
    private final int[] widths;
    private final String margin;

    PrettyTable(TextOutput output, Style style, List<Field> columns, List<Row> rows) {
        this.output = output;
        this.out = output.buffer();
        this.style = style;
        this.columns = columns;
        this.rows = rows;
        widths = IntStream.range(0, columns.size()).map(this::measure).toArray();
        margin = " ".repeat(label(rows.get(rows.size() - 1)).length());
    }

    void draw() {
        if (style == Style.SPACED) {
            bareNames();
        } else if (style == Style.COMPACT) {
            names("┌─┬┐");
        } else {
            rule("┏━┳┓");
            names("┃ ┃┃");
            rule("┡━╇┩");
        }
        long previous = 0;
        for (Row row : rows) {
            if (previous > 0) {
                betweenRows();
            }
            if (row.number() > previous + 1) {
                int width = Arrays.stream(widths).sum() + 3 * widths.length + 1;
                out.append(margin)
                        .append("─ ".repeat(width / 2))
                        .append("─".repeat(width % 2))
                        .append('\n');
                betweenRows();
            }
            row(row);
            previous = row.number();
        }
        if (style == Style.SPACED) {
            if (rows.size() >= ROWS_THAT_REPEAT_NAMES) {
                out.append('\n');
                bareNames();
            }
        } else if (rows.size() < ROWS_THAT_REPEAT_NAMES) {
            rule("└─┴┘");
        } else if (style == Style.COMPACT) {
            names("└─┴┘");
        } else {
            rule("┢━╈┪");
            names("┃ ┃┃");
            rule("┗━┻┛");
        }
    }

    private void betweenRows() {
        if (style == Style.RULED) {
            rule("├─┼┤");
        }
    }

    private void row(Row row) {
        List<List<String>> cells = row.cells().stream().map(PrettyTable::lines).toList();
        int height = cells.stream().mapToInt(List::size).max().orElse(1);
        for (int line = 0; line < height; line++) {
            String label = line == 0 ? label(row) : "";
            out.append(margin, label.length(), margin.length()).append(label);
            for (int i = 0; i < widths.length; i++) {
                List<String> cell = cells.get(i);
                out.append(style != Style.SPACED ? "│" : i > 0 ? " " : "");
                out.append(line > 0 && line < cell.size() ? '↳' : ' ');
                aligned(i, line < cell.size() ? cell.get(line) : "", " ");
                out.append(line + 1 < cell.size() ? '↴' : ' ');
            }
            out.append(style == Style.SPACED ? "" : "│")
                    .append(line == 0 ? row.remark() : "")
                    .append('\n');
            output.endRow();
        }
    }

    private void bareNames() {
        out.append(margin);
        for (int i = 0; i < widths.length; i++) {
            out.append(i == 0 ? " " : "   ");
            aligned(i, name(i), " ");
        }
        out.append("\n\n");
    }

    private void rule(String strokes) {
        border(strokes, column -> "");
    }

    private void names(String strokes) {
        border(strokes, this::name);
    }

    /** The strokes are the left end, the filling, a joint and the right end. */
    private void border(String strokes, IntFunction<String> texts) {
        String fill = strokes.substring(1, 2);
        out.append(margin);
        for (int i = 0; i < widths.length; i++) {
            out.append(strokes.charAt(i == 0 ? 0 : 2)).append(fill);
            aligned(i, texts.apply(i), fill);
            out.append(fill);
        }
        out.append(strokes.charAt(3)).append('\n');
    }

    private void aligned(int column, String text, String fill) {
        boolean right = DisplayText.alignsRight(columns.get(column).type());
        String padding = fill.repeat(Math.max(0, widths[column] - DisplayText.width(text)));
        out.append(right ? padding : text).append(right ? text : padding);
    }

    private int measure(int column) {
        Stream<String> values = rows.stream().flatMap(row -> lines(row.cells().get(column)).stream());
        int widest = Stream.concat(Stream.of(name(column)), values)
                .mapToInt(DisplayText::width)
                .max()
                .orElse(0);
        return Math.min(widest, MAX_COLUMN_WIDTH);
    }

    private String name(int column) {
        return DisplayText.harmless(columns.get(column).name());
    }

    private static String label(Row row) {
        return row.number() + ". ";
    }

    private static List<String> lines(String cell) {
        return Arrays.stream(cell.split("\n", -1)).map(DisplayText::harmless).toList();
    }
}
