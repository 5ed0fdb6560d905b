/** Fetches files from web servers and S3 for url() and s3(). */
@NullMarked
package dev.freshet.format.remote;

import org.jspecify.annotations.NullMarked;
