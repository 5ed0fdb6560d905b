package dev.freshet.format.read.text;

import dev.freshet.context.Cancellation;
import dev.freshet.context.FormatSettings;
import dev.freshet.context.Settings;
import dev.freshet.engine.duckdb.Transaction;
import dev.freshet.format.codec.Header;
import dev.freshet.format.file.Source;
import dev.freshet.format.read.InputFormat;
import dev.freshet.format.read.InputRows;
import dev.freshet.format.read.ReadContext;
import dev.freshet.format.read.ReceivedRows;
import dev.freshet.format.read.RowSplitter;
import dev.freshet.format.read.TextFormat;
import dev.freshet.format.read.TextSyntax;
import dev.freshet.plan.Plan;
import dev.freshet.type.Field;
import java.util.List;

/** An input format of text: its syntax, the header rows that its name promises, and what splits its rows. */
public record TextReader(TextSyntax syntax, Header header, RowSplitter.Factory splitter) implements InputFormat {
    public TextFormat with(Settings settings, Cancellation cancellation) {
        boolean detectsHeader = header == Header.NONE
                && syntax.isDelimited()
                && settings.get(
                        syntax == TextSyntax.CSV ? FormatSettings.CSV_DETECT_HEADER : FormatSettings.TSV_DETECT_HEADER);
        return new TextFormat(syntax, splitter, header, detectsHeader, false, settings, cancellation);
    }

    @Override
    public ReceivedRows receive(List<Source> sources, List<Field> wanted, ReadContext context) {
        TextFormat format = with(context.settings(), context.cancellation());
        InputRows rows = TextRows.read(format, sources, wanted, context);
        return (transaction, analyzer) -> rows;
    }

    @Override
    public Plan infer(List<Source> sources, ReadContext context, Transaction transaction) {
        TextStructure structure = TextStructure.infer(with(context.settings(), context.cancellation()), sources);
        return TextRows.read(structure, sources, context);
    }
}
