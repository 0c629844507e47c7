-- Each kind of "others" arm and wide constant that GHDL 2.0 gets wrong in Verilog.
library ieee;
use ieee.std_logic_1164.all;

entity selections is
  port (
    n                       : in  std_logic_vector(1 downto 0);
    a, b                    : in  std_logic_vector(39 downto 0);
    of_net, of_port, of_hex : out std_logic_vector(39 downto 0);
    of_bit                  : out std_logic
  );
end entity selections;

architecture rtl of selections is
begin
  with n select of_net <= a when "00", x"123456789a" when "01", a xor b when others;
  with n select of_port <= a when "00", not a when "01", b when others;
  with n select of_hex <= a when "00", b when "01", x"fedcba9876" when others;

  choose : process (all)
  begin
    case n is
      when "00"   => of_bit <= a(0);
      when "01"   => of_bit <= '0';
      when others => of_bit <= '1';
    end case;
  end process choose;
end architecture rtl;
