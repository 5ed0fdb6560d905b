package dev.freshet.sql.parser;

import dev.freshet.sql.lexer.InlineData;
import dev.freshet.sql.lexer.Token;
import dev.freshet.sql.tree.Command;
import dev.freshet.sql.tree.Statement;
import java.util.Iterator;
import java.util.NoSuchElementException;

/** Parses each statement only when it is asked for, so that those before a syntax error can run. */
final class Script implements Iterator<Command> {
    private final Tokens in;
    private boolean failed;

    Script(String text, ParseOptions options) {
        this.in = new Tokens(text, options);
    }

    @Override
    public boolean hasNext() {
        while (in.at(";")) {
            in.take();
        }
        return !failed && !in.at(Token.Kind.END);
    }

    @Override
    public Command next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        // Stays set if the parser throws, as there is no telling where the next statement starts.
        failed = true;
        Command command = StatementParser.command(InlineData.WITHIN_SCRIPT, in);
        boolean endedByData = command.statement() instanceof Statement.Insert insert
                && (insert.source() instanceof Statement.Data
                        || (insert.source() instanceof Statement.FromQuery select && select.data() != null));
        if (!endedByData && !in.at(";") && !in.at(Token.Kind.END)) {
            throw in.expected("the end of the statement");
        }
        failed = false;
        return command;
    }
}
