/** The loading of dictionaries whose source is on another host. */
@NullMarked
package dev.freshet.view.dictionary;

import org.jspecify.annotations.NullMarked;
