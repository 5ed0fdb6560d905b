package dev.freshet.iceberg;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The URL of a folder in a bucket, taken apart. The endpoint is empty for Amazon's. */
record BucketUrl(String endpoint, String region, String location) {
    private static final Pattern AMAZON = Pattern.compile("(?:(.+)\\.)?s3(?:[.-]([a-z0-9-]+))?\\.amazonaws\\.com");

    /** A URL that holds no credential, so that it can be shown. */
    static URI plain(String text, Set<String> schemes) {
        try {
            URI url = new URI(text);
            if (url.getScheme() != null
                    && schemes.contains(url.getScheme())
                    && url.getAuthority() != null
                    && !url.getAuthority().contains("@")
                    && url.getQuery() == null) {
                return url;
            }
        } catch (URISyntaxException malformed) {
            // Its message would quote the text.
        }
        throw new QueryException(
                BAD_ARGUMENTS,
                "The URL must start with one of %s and a host, and have neither a user nor parameters"
                        .formatted(new TreeSet<>(schemes)));
    }

    static BucketUrl parse(String text) {
        URI url = plain(text, Set.of("s3", "http", "https"));
        if (url.getScheme().equals("s3")) {
            return new BucketUrl("", "", text);
        }
        Matcher amazon = AMAZON.matcher(url.getAuthority());
        if (amazon.matches()) {
            String path = amazon.group(1) == null ? url.getPath() : "/" + amazon.group(1) + url.getPath();
            return new BucketUrl("", Objects.requireNonNullElse(amazon.group(2), ""), "s3:/" + path);
        }
        return new BucketUrl(url.getScheme() + "://" + url.getAuthority(), "", "s3:/" + url.getPath());
    }

    /** From the arguments that follow the URL: none, NOSIGN, or a key, a secret and perhaps a session's token. */
    BucketAccess access(List<String> given, String regionSetting) {
        if (given.size() > 3 || (given.size() == 1 && !given.get(0).equalsIgnoreCase("NOSIGN"))) {
            throw new QueryException(
                    BAD_ARGUMENTS, "IcebergS3 takes (url [, NOSIGN | key, secret [, session token]] [, 'Parquet'])");
        }
        boolean signs = given.size() > 1;
        return new BucketAccess(
                endpoint,
                regionSetting.isEmpty() ? region : regionSetting,
                signs ? given.get(0) : "",
                signs ? given.get(1) : "",
                given.size() > 2 ? given.get(2) : "");
    }
}
