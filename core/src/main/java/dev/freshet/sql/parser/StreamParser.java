package dev.freshet.sql.parser;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Name;
import dev.freshet.sql.tree.Statement;
import java.util.List;
import java.util.Set;

/** The clauses that are particular to streams, in Databend's syntax. */
final class StreamParser {
    /** A name that WITH CONSUME or WITH RECEIPT follows. */
    record Marked(Name stream, boolean withReceipt) {}

    private StreamParser() {}

    /** What follows {@code CREATE STREAM [IF NOT EXISTS]}. */
    static Statement create(Statement.OnExists onExists, Tokens in) {
        Name name = StatementParser.localName(in);
        in.expect("ON");
        boolean onView = in.accept("VIEW") || in.accept("MATERIALIZED", "VIEW");
        if (!onView && !in.accept("TABLE")) {
            throw in.expected("TABLE or VIEW");
        }
        Name source = in.tableName();
        Name at = in.accept("AT") ? at(in) : null;
        boolean appendOnly = !in.accept("APPEND_ONLY") || flag(in);
        in.refuse("SHOW_INITIAL_ROWS");
        String comment = null;
        if (in.accept("COMMENT")) {
            in.accept("=");
            comment = in.string();
        }
        return new Statement.CreateStream(name, onExists, source, onView, at, appendOnly, comment);
    }

    /** What follows {@code ALTER STREAM}. */
    static Statement alter(Tokens in) {
        Name name = StatementParser.localName(in);
        if (!in.accept("ACKNOWLEDGE")) {
            throw in.unsupported("ALTER STREAM without ACKNOWLEDGE");
        }
        return new Statement.Acknowledge(name, ExpressionParser.expression(in));
    }

    private static Name at(Tokens in) {
        in.expect("(");
        in.refuseAny("A stream AT", Set.of("SNAPSHOT", "TIMESTAMP", "OFFSET"));
        in.expect("STREAM", "=", ">");
        return in.closed(in.tableName());
    }

    private static boolean flag(Tokens in) {
        in.expect("=");
        if (!in.at("TRUE") && !in.at("FALSE")) {
            throw in.expected("true or false");
        }
        return in.take().is("TRUE");
    }

    /** Takes {@code WITH CONSUME}, {@code WITH (consume = true)} or {@code WITH RECEIPT} after a name in FROM, and notes it for the statement. */
    static void options(Name stream, Tokens in) {
        if (in.accept("WITH", "RECEIPT")) {
            in.marked().add(new Marked(stream, true));
            return;
        }
        boolean consume = in.accept("WITH", "CONSUME");
        if (!consume && in.accept("WITH", "(")) {
            do {
                if (in.at("MAX_BATCH_SIZE")) {
                    throw in.unsupported("max_batch_size");
                }
                in.expect("CONSUME");
                consume = flag(in);
            } while (in.accept(","));
            in.expect(")");
        }
        if (consume) {
            in.marked().add(new Marked(stream, false));
        }
    }

    /** The statement, given the WITH CONSUME clauses in it. A query that has one is a write. */
    static Statement consuming(Statement statement, Tokens in) {
        List<Name> streams = in.marked().stream().map(Marked::stream).toList();
        boolean withReceipt = in.marked().stream().anyMatch(Marked::withReceipt);
        if (withReceipt
                && !(statement instanceof Statement.Select
                        && in.marked().stream().allMatch(Marked::withReceipt))) {
            throw new QueryException(
                    BAD_ARGUMENTS, streams.get(0).position(), "WITH RECEIPT is for a SELECT that consumes nothing");
        }
        if (streams.isEmpty()
                || statement instanceof Statement.Explain
                || statement instanceof Statement.Insert
                || statement instanceof Statement.CreateTable) {
            return statement;
        }
        if (statement instanceof Statement.InsertIntoFile) {
            throw in.unsupported("WITH CONSUME together with INSERT INTO FUNCTION");
        }
        if (!(statement instanceof Statement.Select select)) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    streams.get(0).position(),
                    "Only SELECT, INSERT and CREATE TABLE can consume a stream");
        }
        // The file is put in place after the statement has committed, and that could fail.
        if (!withReceipt && in.at("INTO", "OUTFILE")) {
            throw in.unsupported("WITH CONSUME together with INTO OUTFILE");
        }
        return new Statement.Consume(select.query(), streams, withReceipt);
    }
}
