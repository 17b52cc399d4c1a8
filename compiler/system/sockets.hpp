#pragma once

// The system's declarations of Berkeley sockets. Windows brings many macros with them, so a file that includes this
// stays out of its layer's unity files.
#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#endif
