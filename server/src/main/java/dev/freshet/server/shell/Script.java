package dev.freshet.server.shell;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.freshet.error.QueryException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** What a command runs: the given text, or else a shell or standard input. It stops at the first error. */
public record Script(@Nullable String text, String format, Streams streams) {
    public void run(Backend backend) throws IOException {
        if (text != null) {
            run(backend, text, streams.in());
        } else if (streams.inIsTerminal()) {
            shell(backend);
        } else {
            run(backend, readStandardInput(), InputStream.nullInputStream());
        }
    }

    private void run(Backend backend, String statements, InputStream data) {
        Backend.Wiring wiring = new Backend.Wiring(data, format, streams.out(), streams::warn, null);
        backend.script(statements).forEachRemaining(statement -> statement.run(wiring));
    }

    private void shell(Backend backend) throws IOException {
        try (Terminal terminal =
                TerminalBuilder.builder().encoding(UTF_8).dumb(true).build()) {
            Path history = Path.of(System.getProperty("user.home"), ".freshet_history");
            new Shell(backend, format, streams).run(terminal, history);
        }
    }

    private String readStandardInput() throws IOException {
        try {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(streams.in().readAllBytes()))
                    .toString();
        } catch (CharacterCodingException e) {
            throw new QueryException(BAD_ARGUMENTS, "Standard input is not UTF-8 text", e);
        }
    }
}
