package dev.freshet.server.http;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_READ_ALL_DATA;
import static dev.freshet.error.ErrorCode.LIMIT_EXCEEDED;
import static java.util.stream.Collectors.joining;

import dev.freshet.Session;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.format.codec.BinaryInput;
import dev.freshet.format.file.Texts;
import dev.freshet.server.serving.ExternalFiles;
import dev.freshet.sql.parser.Parser;
import dev.freshet.type.ByteStrings;
import dev.freshet.type.Type;
import jakarta.servlet.http.HttpServletRequest;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.commons.io.function.IORunnable;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.io.Content;
import org.jspecify.annotations.Nullable;

/** Reads a body of multipart/form-data. As in ClickHouse, a part with a file's name is an external table, and any other a parameter. */
final class Form extends MultiPart.AbstractPartsListener {
    private static final int MAX_PARTS = 10_000;
    private static final int MAX_HEADER_BYTES = 8 << 10;

    /** These are needed before the body is read. */
    private static final Set<String> ONLY_IN_URL = Set.of("user", "password", "decompress");

    private final Map<String, String> parameters;
    private final ExternalFiles tables;
    private final ByteArrayOutputStream field = new ByteArrayOutputStream();
    private OutputStream target = field;
    private long fieldBytes;
    private boolean isComplete;

    /** Jetty drops what a listener throws, so the first failure waits here. */
    private @Nullable Throwable failure;

    private Form(Map<String, String> parameters, ExternalFiles tables) {
        this.parameters = parameters;
        this.tables = tables;
    }

    static boolean isSent(HttpServletRequest request) {
        return String.valueOf(request.getContentType()).toLowerCase(Locale.ROOT).startsWith("multipart/form-data");
    }

    /** Adds the form's fields to the parameters that the URL does not give. */
    static void read(HttpServletRequest request, InputStream body, Map<String, String> parameters, ExternalFiles tables)
            throws IOException {
        String boundary = MultiPart.extractBoundary(request.getContentType());
        if (boundary == null || boundary.isEmpty()) {
            throw new QueryException(BAD_ARGUMENTS, "The Content-Type multipart/form-data needs a boundary");
        }
        Form form = new Form(parameters, tables);
        MultiPart.Parser parser = new MultiPart.Parser(boundary, form);
        parser.setMaxParts(MAX_PARTS);
        parser.setPartHeadersMaxLength(MAX_HEADER_BYTES);
        try {
            for (boolean isLast = false; !isLast && form.failure == null; ) {
                byte[] bytes = body.readNBytes(BinaryInput.BUFFER_BYTES);
                isLast = bytes.length < BinaryInput.BUFFER_BYTES;
                parser.parse(Content.Chunk.from(ByteBuffer.wrap(bytes), isLast));
            }
        } finally {
            form.target.close();
        }
        if (form.failure != null || !form.isComplete) {
            throw form.failure instanceof QueryException coded
                    ? coded
                    : new QueryException(
                            CANNOT_READ_ALL_DATA,
                            "The multipart/form-data cannot be read: "
                                    + (form.failure == null ? "it is cut short" : form.failure.getMessage()));
        }
    }

    /** Takes the parameters that describe the external tables out of the others, and returns what gives those tables to a request. */
    static Consumer<Session.Request> describe(ExternalFiles tables, Map<String, String> parameters) {
        List<Consumer<Session.Request>> each = new ArrayList<>();
        tables.files().forEach((name, file) -> {
            String format = Objects.requireNonNullElse(parameters.remove(name + "_format"), "TabSeparated");
            String structure =
                    structure(name, parameters.remove(name + "_structure"), parameters.remove(name + "_types"));
            each.add(request -> request.externalTable(name, file, format, structure));
        });
        return request -> each.forEach(table -> table.accept(request));
    }

    private static String structure(String table, @Nullable String structure, @Nullable String types) {
        if (structure != null) {
            return structure;
        }
        if (types == null) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The external table %1$s needs the parameter %1$s_structure or %1$s_types".formatted(table));
        }
        List<Type> fields =
                Parser.type("Tuple(" + types + ")") instanceof Type.Tuple tuple ? tuple.fields() : List.of();
        return IntStream.range(0, fields.size())
                .mapToObj(i -> "_" + (i + 1) + " " + fields.get(i))
                .collect(joining(", "));
    }

    @Override
    public void onPartHeaders() {
        guarded(() -> {
            String name = getName();
            if (name == null || name.isEmpty() || (getFileName() == null && ONLY_IN_URL.contains(name))) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        "Each part of a form needs a name, and user, password and decompress belong in the URL");
            }
            field.reset();
            target = getFileName() == null ? field : tables.append(name);
        });
    }

    @Override
    public void onPartContent(Content.Chunk chunk) {
        guarded(() -> {
            byte[] bytes = new byte[chunk.remaining()];
            chunk.getByteBuffer().duplicate().get(bytes);
            fieldBytes += getFileName() == null ? bytes.length : 0;
            if (fieldBytes > Texts.MAX_BYTES) {
                throw new QueryException(LIMIT_EXCEEDED, "The fields of a form may have at most 64 MiB together");
            }
            target.write(bytes);
        });
    }

    @Override
    public void onPart(String name, @Nullable String fileName, HttpFields headers) {
        guarded(() -> {
            target.close();
            if (fileName == null) {
                String value = ByteStrings.of(field.toByteArray());
                if (!name.startsWith(QuerySettings.PARAMETER) && !ByteStrings.isText(value)) {
                    throw new QueryException(BAD_ARGUMENTS, "The form's field " + name + " is not UTF-8");
                }
                parameters.putIfAbsent(name, value);
            }
        });
    }

    @Override
    public void onComplete() {
        isComplete = true;
    }

    @Override
    public void onFailure(Throwable cause) {
        failure = failure == null ? cause : failure;
    }

    private void guarded(IORunnable step) {
        try {
            if (failure == null) {
                step.run();
            }
        } catch (IOException | RuntimeException | Error cause) {
            failure = cause;
        }
    }
}
