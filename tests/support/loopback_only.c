/* Preloaded into debuginfod, which has no option for the address that it listens on. */
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int socket, const struct sockaddr *wanted, socklen_t size)
{
    struct sockaddr_in6 six = {.sin6_family = AF_INET6};
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    if (wanted->sa_family == AF_INET6) {
        six.sin6_port = ((const struct sockaddr_in6 *)wanted)->sin6_port;
        inet_pton(AF_INET6, "::ffff:127.0.0.1", &six.sin6_addr);
        wanted = (struct sockaddr *)&six;
    } else if (wanted->sa_family == AF_INET) {
        four.sin_port = ((const struct sockaddr_in *)wanted)->sin_port;
        wanted = (struct sockaddr *)&four;
    }
    return (int)syscall(SYS_bind, socket, wanted, size);
}
