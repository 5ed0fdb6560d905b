package dev.freshet.connector.loader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ConnectorsTest {
    @Test
    void aFileOfServicesMayHaveCommentsAndBlankLines(@TempDir Path folder) throws Exception {
        Path jar = Files.createDirectory(folder.resolve("own")).resolve("freshet-own.jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new ZipEntry("META-INF/services/java.lang.CharSequence"));
            out.write("# A licence\n\n  java.lang.StringBuilder # the only one\n\n".getBytes(UTF_8));
        }
        // The folders are listed when the class is initialized, so the test needs a copy of the class.
        URL core = Connectors.class.getProtectionDomain().getCodeSource().getLocation();
        System.setProperty("freshet.connectors", folder + "/{}");
        try (URLClassLoader loader = new URLClassLoader(new URL[] {core}, ClassLoader.getPlatformClassLoader())) {
            Object found = loader.loadClass(Connectors.class.getName())
                    .getMethod("all", Class.class)
                    .invoke(null, CharSequence.class);

            assertThat((List<?>) found).singleElement().isInstanceOf(StringBuilder.class);
        } finally {
            System.clearProperty("freshet.connectors");
        }
    }
}
