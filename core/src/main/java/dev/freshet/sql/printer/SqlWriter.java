package dev.freshet.sql.printer;

import dev.freshet.sql.lexer.Keywords;
import dev.freshet.sql.tree.Name;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The text that the printers build, either indented over several lines or all on one. */
final class SqlWriter {
    private static final String INDENT = "    ";

    private final StringBuilder text = new StringBuilder();
    private final boolean multiline;
    private int depth;
    private boolean showsSecrets;

    private SqlWriter(boolean multiline) {
        this.multiline = multiline;
    }

    static SqlWriter multiline() {
        return new SqlWriter(true);
    }

    static SqlWriter oneLine() {
        return new SqlWriter(false);
    }

    SqlWriter showingSecrets() {
        showsSecrets = true;
        return this;
    }

    /** A writer of one line, for text that goes into a string. */
    SqlWriter another() {
        return showsSecrets ? oneLine().showingSecrets() : oneLine();
    }

    boolean showsSecrets() {
        return showsSecrets;
    }

    SqlWriter add(String piece) {
        text.append(piece);
        return this;
    }

    SqlWriter addIf(boolean condition, String piece) {
        return condition ? add(piece) : this;
    }

    SqlWriter name(String name) {
        return add(Keywords.name(name));
    }

    SqlWriter name(Name name) {
        if (name.database() != null) {
            name(name.database()).add(".");
        }
        return name(name.table());
    }

    /** A line break, or a space. */
    SqlWriter line() {
        return add(multiline ? "\n" + INDENT.repeat(depth) : " ");
    }

    <T> SqlWriter join(Iterable<T> items, String separator, Consumer<T> printer) {
        String before = "";
        for (T item : items) {
            add(before);
            printer.accept(item);
            before = separator;
        }
        return this;
    }

    /** Adds the lead and the item, unless there is no item. */
    <T> void optional(String lead, @Nullable T item, Consumer<T> printer) {
        if (item != null) {
            add(lead);
            printer.accept(item);
        }
    }

    /** Items with commas between them, each indented on a line of its own. */
    <T> void column(Iterable<T> items, Consumer<T> printer) {
        depth++;
        join(items, ",", item -> {
            line();
            printer.accept(item);
        });
        depth--;
    }

    /** Opens parentheses whose content is indented. */
    void open() {
        depth++;
        add("(");
        if (multiline) {
            line();
        }
    }

    void close() {
        depth--;
        if (multiline) {
            line();
        }
        add(")");
    }

    @Override
    public String toString() {
        return text.toString();
    }
}
