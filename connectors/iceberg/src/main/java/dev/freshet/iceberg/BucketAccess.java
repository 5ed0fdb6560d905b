package dev.freshet.iceberg;

/**
 * How an S3 service is reached. Empty texts stand for Amazon's endpoint, its default region, and no signature: the
 * credentials of the machine itself are never used, or any user with the S3 grant would have them.
 */
record BucketAccess(String endpoint, String region, String key, String secret, String token) {
    @Override
    public String toString() {
        return endpoint;
    }
}
