-- Trichina's AND gate, with no register inside: right in its values, and broken by glitches.
library ieee;
use ieee.std_logic_1164.all;

entity Trichina is
  port (
    Clock : in  std_logic;
    A, B  : in  std_logic_vector(1 downto 0);
    R     : in  std_logic;
    C     : out std_logic_vector(1 downto 0)
  );
end entity;

architecture rtl of Trichina is
  signal first, second : std_logic;
begin
  first  <= R xor (A(0) and B(0));
  second <= first xor (A(0) and B(1));  -- both-shares
  hold : process (Clock)
  begin
    if rising_edge(Clock) then
      C <= R & (second xor (A(1) and B(0)) xor (A(1) and B(1)));
    end if;
  end process;
end architecture;
