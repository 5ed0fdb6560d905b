package dev.freshet.server;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_OPEN_FILE;
import static dev.freshet.error.ErrorCode.FILE_DOESNT_EXIST;

import dev.freshet.error.FileErrors;
import dev.freshet.error.QueryException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the files that options name. */
final class TextFiles {
    private TextFiles() {}

    static String read(String kind, Path file) {
        try {
            return Files.readString(file);
        } catch (NoSuchFileException e) {
            throw new QueryException(FILE_DOESNT_EXIST, "The %s %s does not exist".formatted(kind, file), e);
        } catch (CharacterCodingException e) {
            throw new QueryException(BAD_ARGUMENTS, "The %s %s is not UTF-8 text".formatted(kind, file), e);
        } catch (IOException e) {
            throw new QueryException(
                    CANNOT_OPEN_FILE, "Cannot read the %s %s: %s".formatted(kind, file, FileErrors.describe(e)), e);
        }
    }
}
