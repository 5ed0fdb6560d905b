/** What views of several kinds share at run time. Each kind has a folder of its own. */
@NullMarked
package dev.freshet.view;

import org.jspecify.annotations.NullMarked;
