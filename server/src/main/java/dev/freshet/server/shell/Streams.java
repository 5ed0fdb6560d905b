package dev.freshet.server.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;

/** A command's standard streams, and whether a person is at the other end. */
public record Streams(InputStream in, OutputStream out, PrintWriter err, boolean inIsTerminal, boolean outIsTerminal) {
    public static Streams standard() {
        // System.out would swallow write errors, and a query would run on after its reader had gone.
        return new Streams(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new PrintWriter(System.err, true, UTF_8),
                isTerminal("stdin"),
                isTerminal("stdout"));
    }

    /** Java 17 only knows whether both streams are terminals, so the launcher tests each. */
    @SuppressWarnings("SystemConsoleNull") // Its replacement, Console.isTerminal, needs Java 22.
    private static boolean isTerminal(String stream) {
        String told = System.getProperty("freshet.terminal." + stream);
        return told == null ? System.console() != null : Boolean.parseBoolean(told);
    }

    void warn(String warning) {
        err.println("Warning: " + warning);
    }
}
