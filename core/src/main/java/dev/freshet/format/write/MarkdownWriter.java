package dev.freshet.format.write;

import static java.util.stream.Collectors.joining;

import dev.freshet.format.codec.DisplayText;
import dev.freshet.format.codec.Header;
import dev.freshet.type.Field;
import dev.freshet.type.Type;
import dev.freshet.type.ValuePrinter.Printer;
import java.util.List;

/** Markdown: a table, with values escaped as in TabSeparated. */
public final class MarkdownWriter extends DelimitedWriter {
    private final TextOutput output;

    public MarkdownWriter(TextOutput output) {
        super(output, Header.NAMES, new Punctuation("| ", " | ", " |\n", "\\N"));
        this.output = output;
    }

    @Override
    public void start(List<Field> columns) {
        super.start(columns);
        output.buffer()
                .append(columns.stream()
                        .map(column -> DisplayText.alignsRight(column.type()) ? "-:" : ":-")
                        .collect(joining("|", "|", "|\n")));
    }

    @Override
    Printer printer(Type type) {
        return TabSeparatedWriter.escapingPrinter(type);
    }
}
