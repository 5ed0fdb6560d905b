package dev.freshet.format.write;

import dev.freshet.block.Block;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.type.ValuePrinter;

/** What follows "data" in a JSON document. Of ClickHouse's statistics, a writer knows only the time. */
final class JsonEnding {
    private final long started = System.nanoTime();
    private final boolean statistics;
    private final StringBuilder totals = new StringBuilder();

    JsonEnding(Settings settings) {
        statistics = settings.get(FormatSettings.WRITE_STATISTICS);
    }

    void totals(JsonLayout layout, boolean compact, Block row) {
        totals.append(",\n\n\t\"totals\":").append(compact ? " " : "\n\t");
        totals.append((compact ? layout.array() : layout.lines("\t", "\t", false)).text(row, 0));
    }

    void print(long rows, StringBuilder out) {
        out.append(totals).append(",\n\n\t\"rows\": ").append(rows);
        if (statistics) {
            out.append(",\n\n\t\"statistics\":\n\t{\n\t\t\"elapsed\": ")
                    .append(ValuePrinter.floating((System.nanoTime() - started) / 1e9))
                    .append("\n\t}");
        }
        out.append("\n}\n");
    }
}
