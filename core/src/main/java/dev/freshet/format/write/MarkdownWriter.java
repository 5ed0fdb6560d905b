package dev.freshet.format.write;

import static java.util.stream.Collectors.joining;

import dev.freshet.format.codec.Header;
import dev.freshet.type.DisplayText;
import dev.freshet.type.Field;
import java.util.List;

/** Markdown: a table, with values escaped as in TabSeparated. */
public final class MarkdownWriter extends DelimitedWriter {

    public MarkdownWriter(TextOutput output) {
        super(
                output,
                Header.NAMES,
                new Punctuation("| ", " | ", " |\n", "\\N", false),
                DelimitedWriter::escapingPrinter);
    }

    @Override
    public void start(List<Field> columns) {
        super.start(columns);
        output.buffer()
                .append(columns.stream()
                        .map(column -> DisplayText.alignsRight(column.type()) ? "-:" : ":-")
                        .collect(joining("|", "|", "|\n")));
    }
}
