package dev.freshet.server.console;

import static java.util.Objects.requireNonNull;

import io.javalin.http.ContentType;
import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.javalin.http.HttpStatus;
import java.io.InputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.webjars.WebJarVersionLocator;

/** Serves the console. Its files hold no data, so they need no login: the page sends statements as any client does. */
public final class ConsoleFiles implements Handler {
    /** Nothing comes from elsewhere, no text can become a script, and no other site can frame the buttons. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
            + "img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

    private record Library(String webJar, String path) {}

    private static final Map<String, Library> LIBRARIES = Map.of(
            "ace.js", new Library("ace-builds", "src-min-noconflict/ace.js"),
            "mode-sql.js", new Library("ace-builds", "src-min-noconflict/mode-sql.js"),
            "theme-light.js", new Library("ace-builds", "src-min-noconflict/theme-github_light_default.js"),
            "theme-dark.js", new Library("ace-builds", "src-min-noconflict/theme-github_dark.js"),
            "cytoscape.js", new Library("cytoscape", "dist/cytoscape.min.js"),
            "uPlot.js", new Library("uplot", "dist/uPlot.iife.min.js"),
            "uPlot.css", new Library("uplot", "dist/uPlot.min.css"));

    @Override
    public void handle(Context context) {
        if (context.path().endsWith("/")) {
            // The page's links are relative, so that it also works under a proxy's prefix.
            context.redirect("../console");
            return;
        }
        String name = context.pathParamMap().getOrDefault("file", "index.html");
        InputStream file = open(name);
        if (file == null) {
            context.status(HttpStatus.NOT_FOUND);
            return;
        }
        String type = ContentType.mimeTypeByExtension(name.substring(name.indexOf('.') + 1));
        context.header("Content-Security-Policy", POLICY)
                .header("X-Content-Type-Options", "nosniff")
                .header("Cache-Control", "no-cache")
                .contentType(requireNonNull(type) + "; charset=UTF-8")
                .result(file);
    }

    private static @Nullable InputStream open(String name) {
        Library library = LIBRARIES.get(name);
        if (library != null) {
            return ConsoleFiles.class.getResourceAsStream(
                    "/" + new WebJarVersionLocator().fullPath(library.webJar, library.path));
        }
        return name.matches("\\w+\\.\\w+") ? ConsoleFiles.class.getResourceAsStream("/console/" + name) : null;
    }
}
